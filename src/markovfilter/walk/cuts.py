"""Transition probabilities between sets of states at stationarity, and the normalized cut."""

import reprlib
from collections.abc import Hashable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from markovfilter.base.types import GraphLike, Weights
from markovfilter.base.weights import (
    compute_degrees,
    compute_transitions,
    get_row_indices,
    is_symmetric,
    replace_values,
)
from markovfilter.interop.weights import convert_weights
from markovfilter.walk.indexing import States, convert_to_mask
from markovfilter.walk.restart import REDUCIBLE_CHAIN_HINT
from markovfilter.walk.stationary import stationary_distribution

type Labels = ArrayLike | Mapping[Hashable, Hashable]


def step_probability(W: GraphLike, source: States, target: States) -> float:
    """Compute P[target | source], the probability of a step into target at stationarity.

    For symmetric weights this is W(source, target) / vol(source).

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    source : state, list of states or bool array of shape (n,)
        The set that contains the current state.
    target : state, list of states or bool array of shape (n,)
        The set that contains the next state.

    Returns
    -------
    float
        The conditional probability.

    Raises
    ------
    ValueError
        If a set is empty or has an unknown state, if `source` has no stationary flow, or if `W` is
        directed and its stationary distribution is not unique.

    Examples
    --------
    >>> step_probability([[0, 1, 3], [1, 0, 0], [3, 0, 0]], 0, [2])
    0.75
    """
    W, names = convert_weights(W)
    is_source = convert_to_mask(names.get_indices(source, "source"), W.shape[0], "source")
    is_target = convert_to_mask(names.get_indices(target, "target"), W.shape[0], "target")
    outflow = is_source @ _compute_stationary_flows(W)
    if not outflow.any():
        raise ValueError(
            f"source={reprlib.repr(source)} has no stationary flow: its states are transient or "
            f"have no outgoing edge. {REDUCIBLE_CHAIN_HINT}"
        )
    return float(outflow[is_target].sum() / outflow.sum())


def ncut(W: GraphLike, labels: Labels) -> float:
    """Compute the normalized cut ½ Σ P[not A | A], summed over the classes A.

    For symmetric weights, P[not A | A] = W(A, not A) / vol(A). A class that is transient or has no
    edges contributes 0. Many authors omit the factor ½.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    labels : array-like of shape (n,), dict or Series
        The class of each state, as numbers or strings.

    Returns
    -------
    float
        The normalized cut.

    Raises
    ------
    ValueError
        If a state has no label, or if `W` is directed and its stationary distribution is not
        unique.

    Examples
    --------
    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> round(ncut(path, ["a", "a", "b", "b"]), 4)
    0.3333
    """
    W, names = convert_weights(W)
    values = np.asarray(names.order_values(labels, "labels"))
    if values.shape != W.shape[:1]:
        raise ValueError(
            f"labels must contain {W.shape[0]} labels, one per state, not shape {values.shape}."
        )
    for label in set(values.tolist()):
        if label is None or label != label:
            raise ValueError(f"labels contains the missing value {label}. Label every state.")
    classes = np.unique(values, return_inverse=True)[1]
    F = _compute_stationary_flows(W)
    if isinstance(F, np.ndarray):
        cut_flows = np.einsum("ij,ij->i", F, classes[:, None] != classes)
    else:
        is_cut_edge = classes[get_row_indices(F)] != classes[F.indices]
        cut_flows = compute_degrees(replace_values(F, F.data * is_cut_edge))
    cuts, volumes = np.bincount(classes, cut_flows), np.bincount(classes, compute_degrees(F))
    return float(np.sum(cuts[volumes > 0] / volumes[volumes > 0]) / 2)


def _compute_stationary_flows(W: Weights) -> Weights:
    """Return a multiple of π[i] P[i, j]. Symmetric weights are one, even if disconnected."""
    if is_symmetric(W):
        return W
    return sparse.diags_array(stationary_distribution(W), format="csr") @ compute_transitions(W)
