"""Choosing the nodes to label, and proving how good the choice is."""
