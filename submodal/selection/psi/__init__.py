"""The search for the highest Ψ."""
