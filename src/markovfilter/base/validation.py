"""Validation of parameters."""

from collections.abc import Collection
from math import isfinite
from numbers import Integral, Real


def check_positive_integer(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be an integer of at least 1, not {value!r}.")


def check_positive_number(name: str, value: object) -> None:
    if not isinstance(value, Real) or not isfinite(value) or value <= 0:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def reject_anndata(value: object, name: str) -> None:
    """Raise for an AnnData, which `numpy.asarray` would slice recursively without finishing."""
    if hasattr(type(value), "obsm"):
        raise ValueError(
            f"{name} must be a matrix, not {type(value).__name__}. Pass adata.obsm['X_pca'] for "
            "points, or adata.obsp['connectivities'] for a graph."
        )
