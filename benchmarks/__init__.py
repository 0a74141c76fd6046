"""Measurements of speed, memory and accuracy. Run them from the checkout with ``python -m``."""
