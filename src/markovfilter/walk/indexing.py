"""Validation, grouping, permutation and merging of state indices."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy import sparse

from markovfilter.base.types import BoolArray, FloatArray, IntArray, Weights
from markovfilter.base.weights import to_canonical_csr

# One state, a collection of states or a boolean mask. A state is an index or a vertex name.
type States = Hashable | Iterable[Hashable]


def validate_indices(states: object, n_states: int, parameter: str) -> IntArray:
    """Return `states` as an integer array of any shape, with values in [0, n_states)."""
    indices = np.asarray(sorted(states) if isinstance(states, set | frozenset) else states)
    if indices.size and indices.dtype.kind not in "iu":
        raise ValueError(
            f"{parameter} must contain integer state indices, "
            f"not {indices.ravel().tolist()[0]!r} of dtype {indices.dtype}."
        )
    out_of_range = indices[(indices < 0) | (indices >= n_states)]
    if out_of_range.size:
        raise ValueError(
            f"{parameter} contains state {out_of_range[0]}, but W has states 0 to {n_states - 1}."
        )
    return indices.astype(int)


def convert_to_mask(states: object, n_states: int, parameter: str) -> BoolArray:
    """Convert one index, several indices or a boolean mask to a nonempty boolean mask."""
    mask = np.asarray(states)
    if mask.dtype != bool:
        indices = validate_indices(states, n_states, parameter)
        mask = np.bincount(indices.ravel(), minlength=n_states) > 0
    if mask.shape != (n_states,):
        raise ValueError(
            f"{parameter} must have {n_states} entries as a boolean mask, not shape {mask.shape}."
        )
    if not mask.any():
        raise ValueError(f"{parameter} must select at least one state, not 0 of {n_states}.")
    return mask


def group_indices(labels: IntArray) -> list[IntArray]:
    """Return the indices that have each of the labels 0, 1, 2, ..."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def count_incident_edges(W: sparse.csr_array) -> IntArray:
    """Return the number of outgoing plus incoming edges of each state."""
    return np.diff(W.indptr) + np.bincount(W.indices, minlength=W.shape[0])


def build_swap_permutation(n_states: int, state: np.intp) -> IntArray:
    """Return the permutation that swaps `state` with state 0. It is its own inverse."""
    permutation = np.arange(n_states)
    permutation[0], permutation[state] = state, 0
    return permutation


def append_state(A: Weights, incoming_weights: FloatArray, outgoing_weights: FloatArray) -> Weights:
    """Return A with an additional last state, which has these edges from and to the others."""
    column, row = incoming_weights[:, None], outgoing_weights[None]
    if isinstance(A, np.ndarray):
        return np.block([[A, column], [row, np.zeros((1, 1))]])
    blocks = [[A, sparse.csr_array(column)], [sparse.csr_array(row), sparse.csr_array((1, 1))]]
    return to_canonical_csr(sparse.block_array(blocks, format="csr"))


def merge_states(W: sparse.csr_array, labels: IntArray) -> sparse.csr_array:
    """Merge the states that share a label, and sum their weights. Label -1 drops a state."""
    states = np.flatnonzero(labels >= 0).astype(np.int32)
    entries = np.ones(len(states)), (states, labels[states].astype(np.int32))
    membership = sparse.csr_array(entries, shape=(len(labels), int(labels.max()) + 1))
    merged: sparse.csr_array = membership.T.tocsr() @ W @ membership
    return merged
