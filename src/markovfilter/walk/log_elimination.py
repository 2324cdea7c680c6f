"""GTH elimination in log space, for chains whose probabilities underflow.

Two metastable sets can have equal stationary probability although the probability of a transition
between them is 1e-500.
"""

import numpy as np
from scipy import sparse

from markovfilter.base.types import FloatArray, IntArray, Weights
from markovfilter.base.weights import get_row_indices, remove_self_loops
from markovfilter.walk.elimination import select_independent_set
from markovfilter.walk.fallback import SolverLimitError

MAX_OPERATIONS = 30_000_000  # a few seconds, since log-space sums cannot use matrix products
MAX_OPERATIONS_PER_STATE = 30  # added to that limit, so that a path of any length is solved


def compute_log_stationary(P: Weights) -> FloatArray:
    """Return log π of an irreducible chain, up to an additive constant."""
    edges = remove_self_loops(sparse.csr_array(P))
    sources, targets, log_weights = get_row_indices(edges), edges.indices, np.log(edges.data)
    n = P.shape[0]
    remaining_operations = MAX_OPERATIONS + MAX_OPERATIONS_PER_STATE * n
    history = []
    while n > 1:
        indptr = np.searchsorted(sources, np.arange(n + 1))
        pattern = sparse.csr_array((np.ones(len(targets)), targets, indptr), (n, n))
        is_eliminated = select_independent_set(pattern, n_kept=1)
        entry_edges = np.flatnonzero(is_eliminated[targets])
        pivots = targets[entry_edges]
        log_entries = log_weights[entry_edges] - _logsumexp_by_key(sources, log_weights)[1][pivots]
        history.append((is_eliminated, sources[entry_edges], pivots, log_entries))

        # Each edge into an eliminated state and each edge out of it combine into a new edge.
        exit_counts = np.diff(indptr)[pivots]
        remaining_operations -= exit_counts.sum() + len(targets)
        if remaining_operations < 0:
            raise SolverLimitError("its probabilities are outside the floating-point range")
        incoming = np.repeat(np.arange(len(pivots)), exit_counts)
        offsets = indptr[pivots] - exit_counts.cumsum() + exit_counts
        outgoing = np.arange(len(incoming)) + offsets[incoming]
        is_kept_edge = ~is_eliminated[sources] & ~is_eliminated[targets]
        new_indices = np.cumsum(~is_eliminated) - 1
        sources = new_indices[np.append(sources[is_kept_edge], sources[entry_edges][incoming])]
        targets = new_indices[np.append(targets[is_kept_edge], targets[outgoing])]
        log_weights = np.append(
            log_weights[is_kept_edge], log_entries[incoming] + log_weights[outgoing]
        )
        n = int(np.sum(~is_eliminated))
        is_off_diagonal = sources != targets
        edge_keys, log_weights = _logsumexp_by_key(
            (sources * n + targets)[is_off_diagonal], log_weights[is_off_diagonal]
        )
        sources, targets = np.divmod(edge_keys, n)

    log_mass = np.zeros(1)
    for is_eliminated, sources, pivots, log_entries in reversed(history):
        kept_log_mass, log_mass = log_mass, np.empty(len(is_eliminated))
        log_mass[~is_eliminated] = kept_log_mass
        log_mass[is_eliminated] = _logsumexp_by_key(pivots, log_mass[sources] + log_entries)[1]
    return log_mass


def _logsumexp_by_key(keys: IntArray, log_values: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the sorted unique keys, and log Σ exp(log_values) for each."""
    order = np.argsort(keys, kind="stable")
    group_starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[group_starts]], np.logaddexp.reduceat(log_values[order], group_starts)
