"""Eigenvectors to coordinates, and their out-of-sample extension."""
