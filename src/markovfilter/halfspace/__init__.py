"""The half-space that misclassifies the fewest points, exactly, in one to three dimensions."""

from markovfilter.halfspace.classifier import HalfSpace, best_halfspace, halfspace_errors

__all__ = ["HalfSpace", "best_halfspace", "halfspace_errors"]
