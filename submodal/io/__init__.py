"""Reading graphs, hypergraphs and labels from files."""
