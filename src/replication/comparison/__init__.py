"""Section 4.7: other ways to filter, against the paper's."""
