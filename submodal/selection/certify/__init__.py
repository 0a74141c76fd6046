"""Proofs of how good a selection is, by linear and integer programming."""
