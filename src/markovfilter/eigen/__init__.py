"""Eigensolvers for graph Laplacians: one entry point, and a module for each solver."""

from markovfilter.eigen.direct import Eigenpairs
from markovfilter.eigen.eigenpairs import compute_laplacian_eigenpairs, fix_signs
from markovfilter.eigen.lobpcg import IterationCallback

__all__ = ["Eigenpairs", "IterationCallback", "compute_laplacian_eigenpairs", "fix_signs"]
