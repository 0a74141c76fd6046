"""Predicting the classes of the unlabelled nodes."""
