"""Textbook facts about random walks, and what the filter does to the walk."""
