"""The selectors that ours are measured against."""
