"""The default selector: labels that predict well, and prove about as much as those of the highest Ψ."""
