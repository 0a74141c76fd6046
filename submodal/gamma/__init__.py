"""Symmetric submodular functions: the interface, and one file for each kind."""
