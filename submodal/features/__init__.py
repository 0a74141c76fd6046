"""Rows of features as points, and the graph of their nearest neighbours."""
