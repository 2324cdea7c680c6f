"""The claims of sections 2.1, 3 and 3.1."""

import numpy as np

from replication.common.verdicts import Claim, Finding
from replication.examples import graphs

_FIGURE_3 = ["0 1/4 1/4 1/4 1/4", "1/2 1/6 1/6 1/6 0", "0 1/6 1/6 1/6 0"]


def build_claims() -> list[Claim]:
    table = [" ".join(row) for row in graphs.compute_step_table()]
    removed = np.triu(graphs.find_removed_edges(graphs.make_bridged_wheels()[1]))
    bridge_count = removed[:7, 7:].sum()  # the first wheel is vertices 0 to 6
    lattice = np.triu(graphs.make_square_lattice(20)[1]) > 0
    removed_count = np.triu(graphs.find_removed_edges(lattice + lattice.T)).sum()
    return [
        Claim(
            "figure-3",
            "2.1",
            "The minimum of one and two steps selects x₂, x₃ and x₄",
            "; ".join(_FIGURE_3),
            "Probabilities from x₁ after one step; after two; their minimum",
            [Finding("; ".join(table), table == _FIGURE_3)],
        ),
        Claim(
            "bridge",
            "3",
            "Q removes an edge that lies in no triangle",
            "the dashed edge of Figure 4",
            "Edges removed from two wheels and the bridge between them",
            [
                Finding(
                    f"{bridge_count} bridge, {removed.sum() - bridge_count} others",
                    bridge_count == removed.sum() == 1,
                )
            ],
        ),
        Claim(
            "lattice",
            "3.1",
            "On the square lattice the filter removes every edge",
            "all edges",
            "Edges removed from a 20 × 20 lattice",
            [Finding(f"{removed_count} of {lattice.sum()} edges", removed_count == lattice.sum())],
        ),
    ]
