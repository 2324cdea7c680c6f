"""Section 3.2: how many random edges survive the filter, against the theorem's bound.

The paper bounds the expected number N by cnp + cn²p² + n³p³/2, where the terms belong to cases
2, 3 and 1 of its proof. It defines N by ordered pairs, but the proof counts unordered ones.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from markovfilter import filter_kernel
from replication.common.files import Row
from replication.common.intervals import compute_student_interval, compute_wilson_interval
from replication.common.rules import format_rule_name, load_rule
from replication.theorem.graphs import compute_max_two_hop_size, draw_false_edges, make_graphs

PAPER_RULES = ("min", "product")
PAIR_TYPES = ("unordered", "ordered")


def filter_trials(W: sparse.csr_array, n: int, k: int, rule: str) -> sparse.csr_array:
    """Filter each n × n diagonal block of W, which is one trial."""
    if rule in PAPER_RULES:  # these are local, so one call filters all blocks independently
        return filter_kernel(W, k, load_rule(rule))
    blocks = (W[start : start + n, start : start + n] for start in range(0, W.shape[0], n))
    filtered = [sparse.coo_array(filter_kernel(A.toarray(), k, load_rule(rule))) for A in blocks]
    return sparse.csr_array(sparse.block_diag(filtered))


def find_surviving_edges(
    true: sparse.csr_array, false: sparse.csr_array, M: sparse.csr_array
) -> dict[str, np.ndarray]:
    """Return the first vertex of each edge that M has and `true` lacks, by pair type and case.

    An edge in several triangles counts once, for the triangle with the most true edges.
    """
    x, y = sparse.csr_array((M > 0) > true).nonzero()
    a, b = x[x < y], y[x < y]
    case2 = (true[a] * true[b]).sum(axis=1) > 0
    case3 = ((true[a] * false[b] + false[a] * true[b]).sum(axis=1) > 0) & ~case2
    case1 = ~case2 & ~case3
    return {"unordered": a, "ordered": x, "case1": a[case1], "case2": a[case2], "case3": a[case3]}


def measure_survivors(
    A: np.ndarray, epsilon: float, trials: int, k: int = 2, rule: str = "min", seed: int = 0
) -> Row:
    """Simulate p = epsilon / n on the adjacency matrix A. Every filter gets the same edges."""
    n, c = len(A), compute_max_two_hop_size(A)
    rng = np.random.default_rng([int.from_bytes(f"{c} {float(epsilon)}".encode()), seed])
    false = draw_false_edges(A, min(epsilon / n, 1), trials, rng)
    true = sparse.csr_array(sparse.block_diag([sparse.coo_array(A)] * trials))
    M = filter_trials(true + false, n, k, rule)
    survivors = find_surviving_edges(true, false, M)
    counts = {name: np.bincount(survivors[name] // n, minlength=trials) for name in survivors}
    terms = {"case1": epsilon**3 / 2, "case2": c * epsilon, "case3": c * epsilon**2}
    row: Row = {"n": n, "c": c, "np": epsilon, "rule": format_rule_name(rule), "trials": trials}
    row |= {"added": false.nnz / 2 / trials, "bound": np.sum([*terms.values()])}
    for name in PAIR_TYPES:
        low, high = compute_student_interval(counts[name])
        row |= {name: counts[name].mean(), f"{name}_low": max(low, 0), f"{name}_high": high}
    for case, term in terms.items():
        row |= {case: counts[case].mean(), f"{case}_bound": term}
    clean_count = int(np.sum(counts["ordered"] == 0))
    low, high = compute_wilson_interval(clean_count, trials)
    row |= {"clean": clean_count / trials, "clean_low": low, "clean_high": high}
    row |= {"clean_bound": max(1 - c * epsilon, 0), "seed": seed, "k": k}
    # A rule that only weakens edges removes none, and is told apart by these two.
    for name, edges in ("false_weight", false), ("true_weight", true):
        row[name] = float((M * edges).sum()) / edges.nnz if edges.nnz else None
    return row


def simulate_theorem(
    n: int, epsilons: Sequence[float], trials: int, k: int = 2, rule: str = "min", seed: int = 0
) -> list[Row]:
    """Above np = 1 there are many survivors, so a tenth of the trials gives the same precision."""
    return [
        {"graph": name}
        | measure_survivors(
            A, epsilon, trials if epsilon <= 1 else max(2, trials // 10), k, rule, seed
        )
        for name, A in make_graphs(n).items()
        for epsilon in sorted(epsilons)
    ]
