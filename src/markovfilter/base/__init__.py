"""Validation, limits and threads. Nothing here imports another part of the package."""
