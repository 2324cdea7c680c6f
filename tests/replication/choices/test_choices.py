import numpy as np
import pytest
from scipy.spatial.distance import cdist

from markovfilter.neighbors.kernels import gaussian_kernel
from replication.choices.claims import build_claims
from replication.choices.experiment import (
    compute_diffusion_distances,
    compute_spread,
    count_outliers,
    measure_choices,
)
from replication.data.uci import load_snapshot


@pytest.mark.parametrize("t", [1, 2, 4])
def test_diffusion_distance_equals_distance_in_diffusion_map(t):
    W = gaussian_kernel(np.random.default_rng(0).normal(size=(30, 3)), 2)
    root = np.sqrt(W.sum(axis=1))
    values, vectors = np.linalg.eigh(W / np.outer(root, root))
    Y = vectors / root[:, None] * np.sqrt(W.sum()) * values**t
    np.testing.assert_allclose(compute_diffusion_distances(W, t), cdist(Y, Y), atol=1e-6)


def test_spread_and_outlier_count_match_closed_form():
    Y, is_member = np.array([[0.0], [1], [2], [50], [10], [11]]), np.arange(6) < 4
    inliers = [0, 1, 2, 4]
    assert compute_spread(cdist(Y[inliers], Y[inliers]), is_member[inliers]) == pytest.approx(1 / 9)
    assert (count_outliers(Y, is_member), count_outliers(Y, ~is_member)) == (1, 0)


def test_findings_cover_the_relevant_choices():
    claims = {
        claim.id: claim
        for claim in build_claims([measure_choices(load_snapshot("heart"), "heart")])
    }
    error, contracts = claims["heart-error"].findings, claims["heart-contracts"].findings
    assert error[0].choices == {"reading": "printed", "missing": "dropped", "deviation": "sample"}
    assert contracts[0].choices == {"missing": "dropped", "deviation": "sample", "t": 1}
    assert len(error) == len(contracts) == 2 * 2 * 3
    assert "depth" not in claims
