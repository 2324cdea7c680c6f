"""Section 3.2: the theorem, by simulation."""
