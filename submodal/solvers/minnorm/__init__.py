"""Any Γ that is not a cut is minimised by the minimum-norm point."""
