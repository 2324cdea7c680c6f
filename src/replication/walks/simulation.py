"""The formulas of the random-walk notes against Monte Carlo estimates."""

import numpy as np

from markovfilter.neighbors.kernels import gaussian_kernel
from markovfilter.walk.commute import commute_times
from markovfilter.walk.cuts import ncut, step_probability
from markovfilter.walk.hitting import hitting_times
from markovfilter.walk.stationary import distance_to_stationarity, stationary_distribution
from markovfilter.walk.transitions import transition_matrix
from replication.common.files import Row, select_rows
from replication.common.verdicts import Claim, Finding

BURN_IN_STEPS = 300
VERTEX_PAIRS = [(0, 1), (15, 16), (0, 15), (15, 30), (1, 40)]
MAX_Z_SCORE = 4  # standard errors; 64 true formulas would all pass in over 99% of runs


def make_three_clusters() -> tuple[np.ndarray, np.ndarray]:
    """Return the Gaussian kernel of three clusters of 15 points, and their labels."""
    labels = np.arange(45) // 15
    centres = np.array([[0, 0], [3.5, 0], [1, 4]])
    return gaussian_kernel(np.random.default_rng(0).normal(centres[labels], 0.6), 3), labels


class WalkSimulator:
    """Independent random walks, sampled from P alone."""

    def __init__(self, W: np.ndarray, walk_count: int, seed: int) -> None:
        self.n, self.walk_count, self.rng = len(W), walk_count, np.random.default_rng(seed)
        # With i added to row i, one search in one sorted array serves every walker.
        rows = np.asarray(transition_matrix(W)).cumsum(axis=1).clip(max=1)
        self.thresholds = (rows + np.arange(self.n)[:, None]).ravel()

    def sample_step(self, states: np.ndarray) -> np.ndarray:
        indices = np.searchsorted(self.thresholds, states + self.rng.random(len(states)))
        return np.asarray(indices % self.n)

    def sample_hitting_times(self, start: int, target: int) -> np.ndarray:
        """Return each walk's number of steps from `start` to `target`."""
        times, active = np.zeros(self.walk_count), np.arange(self.walk_count)
        states = np.full(self.walk_count, start)
        while len(active):
            times[active] += 1
            states = self.sample_step(states)
            active, states = active[states != target], states[states != target]
        return times


def _build_row(quantity: str, case: object, formula: float, mean: float, error: float) -> Row:
    return {"quantity": quantity, "case": case, "formula": formula, "simulated": mean, "se": error}


def _estimate_mean(samples: np.ndarray) -> tuple[float, float]:
    return samples.mean(), samples.std(ddof=1) / len(samples) ** 0.5


def _measure_stationary_walks(
    W: np.ndarray, labels: np.ndarray, trajectories: np.ndarray
) -> list[Row]:
    """Estimate π and escape probabilities. Each column is one walk, the independent unit."""
    pi = stationary_distribution(W)
    rows = [
        _build_row("stationary", i, p, *_estimate_mean((trajectories == i).mean(axis=0)))
        for i, p in enumerate(pi)
    ]
    escapes = []
    for k in range(3):
        inside = labels[trajectories] == k
        visits, exits = inside[:-1].sum(axis=0), (inside[:-1] & ~inside[1:]).sum(axis=0)
        escape_rate = exits.sum() / visits.sum()
        escapes.append(
            escape_rate + (exits - escape_rate * visits) / visits.mean()
        )  # the ratio, linearized
        exact = step_probability(W, labels == k, labels != k)
        rows.append(_build_row("escape", k, exact, *_estimate_mean(escapes[-1])))
    return [
        *rows,
        _build_row("ncut", "all", ncut(W, labels), *_estimate_mean(np.sum(escapes, axis=0) / 2)),
    ]


def simulate_walks(walks: int, seed: int = 0) -> list[Row]:
    """Return each formula's value with its Monte Carlo estimate and standard error."""
    W, labels = make_three_clusters()
    simulator, pi, rows = WalkSimulator(W, walks, seed), stationary_distribution(W), []
    states = np.zeros(walks, int)
    # The expected 1-norm error of a sample from π, which bounds the estimate from below.
    noise = np.sqrt(2 * pi * (1 - pi) / (np.pi * walks)).sum()
    for t, exact in enumerate(distance_to_stationarity(W, np.arange(BURN_IN_STEPS), start=0)):
        if t % 5 == 0 and t <= 120:
            simulated = abs(np.bincount(states, minlength=len(W)) / walks - pi).sum()
            rows.append(_build_row("distance", t, round(exact, 12), simulated, noise))
        states = simulator.sample_step(states)
    trajectories = np.array([states := simulator.sample_step(states) for _ in range(100)])
    rows += _measure_stationary_walks(W, labels, trajectories)
    H = hitting_times(W)
    for (i, j), commute in zip(VERTEX_PAIRS, commute_times(W, VERTEX_PAIRS), strict=True):
        forward, backward = (
            simulator.sample_hitting_times(i, j),
            simulator.sample_hitting_times(j, i),
        )
        rows += [
            _build_row("hitting", f"{i} to {j}", H[i, j], *_estimate_mean(forward)),
            _build_row("hitting", f"{j} to {i}", H[j, i], *_estimate_mean(backward)),
            _build_row("commute", f"{i} and {j}", commute, *_estimate_mean(forward + backward)),
        ]
    return rows


def build_claims(rows: list[Row]) -> list[Claim]:
    statements = {
        "stationary": "The walk settles in the stationary distribution πᵢ = dᵢ / vol(V)",
        "escape": "Started from π, the walk steps from A to B with probability W(A, B) / vol(A)",
        "ncut": "Ncut is half the sum of the probabilities of escaping from each class",
        "hitting": "Hitting times, from H_ij = 1 + Σ p_im H_mj, are the mean steps to arrive",
        "commute": "The commute time H_ij + H_ji is the mean length of a round trip",
    }
    claims = []
    for quantity, statement in statements.items():
        z_scores = [
            abs(r["simulated"] - r["formula"]) / r["se"]
            for r in select_rows(rows, quantity=quantity)
        ]
        measure = (
            f"Largest gap to simulated walks in {len(z_scores)} case(s); "
            f"must be below {MAX_Z_SCORE}"
        )
        finding = Finding(f"{max(z_scores):.1f} standard errors", max(z_scores) < MAX_Z_SCORE)
        claims.append(Claim(f"walk-{quantity}", "notes", statement, "derived", measure, [finding]))
    W, curve = make_three_clusters()[0], select_rows(rows, quantity="distance")
    max_distance = distance_to_stationarity(W, BURN_IN_STEPS)
    is_close = [abs(r["simulated"] - r["formula"]) < 2 * r["se"] for r in curve]
    measure = (
        f"‖μPᵗ − π‖₁ from the worst start after {BURN_IN_STEPS} steps, which must be below "
        "0.001; and the times at which simulated walks follow the exact curve, within twice the "
        "sampling noise"
    )
    value = f"{max_distance:.1e}; {sum(is_close)} of {len(is_close)} times"
    statement = "An irreducible, aperiodic walk converges to π in the 1-norm from any start"
    finding = Finding(value, max_distance < 1e-3 and all(is_close))
    return [*claims, Claim("walk-convergence", "notes", statement, "quoted", measure, [finding])]
