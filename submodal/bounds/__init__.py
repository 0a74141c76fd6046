"""Ψ, F_λ, Φ and the error bounds."""
