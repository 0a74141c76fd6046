"""Minimisation of Γ. Arrays in, arrays out; no node ids."""
