import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from replication.theorem import experiment as theorem
from replication.theorem import figures as theorem_figure
from replication.theorem.claims import build_claims
from replication.theorem.graphs import compute_max_two_hop_size, draw_false_edges, make_graphs

GRAPHS = make_graphs(100)


@pytest.mark.parametrize(
    ("name", "degree", "c"),
    [("5-cliques", 4, 5), ("ring", 4, 9), ("square lattice", 4, 13), ("triangular lattice", 6, 19)],
)
def test_degrees_and_two_hop_sizes(name, degree, c):
    assert set(GRAPHS[name].sum(axis=1)) == {degree}
    assert compute_max_two_hop_size(GRAPHS[name]) == c


@given(
    st.integers(0, 10**6),
    st.floats(0, 0.4),
    st.sampled_from(theorem.PAPER_RULES),
    st.integers(2, 5),
)
def test_survivors_are_the_false_edges_in_triangles(seed, p, rule, k):
    rng = np.random.default_rng(seed)
    A = draw_false_edges(np.zeros((14, 14), dtype=bool), 0.2, 1, rng).toarray()
    false = draw_false_edges(A, p, 1, rng)
    W = A | false.toarray()
    expected = {"case1": [], "case2": [], "case3": []}
    for x, y in np.argwhere(np.triu(false.toarray())):
        if true_sides := [int(A[x, z]) + int(A[z, y]) for z in np.flatnonzero(W[x] & W[y])]:
            expected[["case1", "case3", "case2"][max(true_sides)]].append(x)
    M = theorem.filter_trials(sparse.csr_array(W), len(W), k, rule)
    survivors = theorem.find_surviving_edges(sparse.csr_array(A), false, M)
    assert {case: survivors[case].tolist() for case in expected} == expected
    assert (
        len(survivors["ordered"])
        == 2 * len(survivors["unordered"])
        == 2 * sum(map(len, expected.values()))
    )


@pytest.mark.parametrize("epsilon", [0.3, 5])
@pytest.mark.parametrize("name", GRAPHS)
def test_simulation_matches_exact_expectation(name, epsilon):
    A = GRAPHS[name]
    n, p = len(A), epsilon / len(A)
    degree_sums = A.sum(axis=0) + A.sum(axis=0)[:, None]
    in_no_triangle = ~(A @ A) * (1 - p) ** degree_sums * (1 - p**2) ** (n - 2 - degree_sums)
    expected = p * (1 - in_no_triangle)[np.triu(~A, 1)].sum()
    minimum = theorem.measure_survivors(A, epsilon, 400)
    radius = minimum["unordered_high"] - minimum["unordered"]
    assert abs(minimum["unordered"] - expected) < 2 * radius < expected  # four standard errors
    assert minimum["added"] == pytest.approx(p * np.triu(~A, 1).sum(), rel=0.05)
    c = compute_max_two_hop_size(A)
    assert minimum["bound"] == pytest.approx(c * n * p + c * n**2 * p**2 + n**3 * p**3 / 2)


@pytest.fixture(scope="module")
def theorem_rows():
    """One setting for each term of the bound."""
    return [
        {"graph": "5-cliques"} | theorem.measure_survivors(GRAPHS["5-cliques"], epsilon, trials)
        for epsilon, trials in [(0.02, 200), (4, 50), (20, 10)]
    ]


def get_verdicts(rows):
    return {claim.id: claim.verdict for claim in build_claims(rows)}


def test_bound_fails_for_ordered_pairs_only(theorem_rows):
    assert get_verdicts(theorem_rows) == {"theorem": "partly", "theorem-clean": "replicated"}


def test_verdicts_follow_the_measurements(theorem_rows):
    assert "theorem-clean" not in get_verdicts(theorem_rows[1:])
    worse = {"unordered_low": 1e9, "ordered_low": 1e9, "clean_low": 0, "clean_high": 0}
    assert set(get_verdicts([row | worse for row in theorem_rows]).values()) == {"not"}
    better = {"ordered_low": 0, "ordered_high": 0}
    assert get_verdicts([row | better for row in theorem_rows])["theorem"] == "replicated"


def test_narrow_grid_or_few_trials_leave_the_verdict_undetermined(theorem_rows):
    bound, _ = build_claims(theorem_rows[:1])
    assert bound.verdict == "undetermined"
    assert bound.measured.endswith("dominated by cn²p², n³p³/2")
    row = theorem.measure_survivors(GRAPHS["5-cliques"], 0.02, trials=2)
    assert get_verdicts([row])["theorem-clean"] == "undetermined"


def test_user_rule_is_applied_to_each_trial(tmp_path):
    code = "import numpy as np\ndef again(W, k):\n    return np.minimum(W, W / W.sum(0) @ W)\n"
    (tmp_path / "r.py").write_text(code)
    builtin, user_defined = (
        theorem.measure_survivors(GRAPHS["ring"], 3, 4, rule=rule)
        for rule in ("min", f"{tmp_path}/r.py:again")
    )
    assert user_defined == pytest.approx(builtin | {"rule": "r.py:again"})
    assert [claim.section for claim in build_claims([user_defined])] == ["ours"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("index", [0, 1])
def test_figure_accepts_a_single_p(theorem_rows, index):
    figure = theorem_figure.plot_theorem([theorem_rows[index]])
    figure.draw_without_rendering()
    assert figure.axes[1].lines[0].get_ydata() == [
        theorem_rows[index]["ordered"] / theorem_rows[index]["bound"]
    ]


def test_any_n_and_seed_with_few_trials():
    one, other = (theorem.simulate_theorem(53, [3], 5, seed=seed) for seed in (0, 1))
    assert {row["n"] for row in one} == {49, 53}
    assert [row["added"] for row in one] != [row["added"] for row in other]
