"""Helpers that know nothing of nodes or labels."""
