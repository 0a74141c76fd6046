"""Labelling by hand: one course of work, shown in a terminal, in Jupyter or in a spreadsheet."""
