"""Samples to a neighbour graph or a Gaussian kernel."""
