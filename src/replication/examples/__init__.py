"""Sections 1 to 3.1: the small graphs of Figures 1 to 5."""
