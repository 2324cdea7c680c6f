"""The result of a nearest-neighbour search, and operations on it that all searches share."""

from collections.abc import Callable

import numpy as np

from markovfilter.base.threads import map_row_blocks

# Indices and ascending squared distances, both of shape (n_queries, n_neighbors).
# The index -1 pads a row with fewer neighbours.
type NeighborLists = tuple[np.ndarray, np.ndarray]


def search_in_blocks(
    search_block: Callable[[slice], NeighborLists], n_queries: int, block_size: int
) -> NeighborLists:
    """Call `search_block` on each block of queries, in parallel, and concatenate the results."""
    neighbors, D = zip(*map_row_blocks(search_block, n_queries, block_size), strict=True)
    return np.concatenate(neighbors), np.concatenate(D)


def compute_recall(approximate: NeighborLists, exact: NeighborLists) -> float:
    """Return the fraction of approximate neighbours that are exact ones, or tied with one.

    Column 0 holds the query itself and does not count.
    """
    (neighbors, D), (exact_neighbors, exact_D) = approximate, exact
    row_offsets = np.arange(len(D))[:, None] << 32  # so that one `isin` serves all rows
    is_exact = np.isin(neighbors + row_offsets, exact_neighbors + row_offsets)
    is_within_radius = exact_D[:, -1:] * (1 + 1e-5) >= D
    return float(np.mean((is_exact | is_within_radius)[:, 1:]))
