"""Mutual information, and its solvers for Gaussian and discrete variables."""
