"""The strategies that choose the nodes to label."""
