"""Cuts are minimised by flows in a network."""
