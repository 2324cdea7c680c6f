import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import StandardScaler

import markovfilter as mf
from markovfilter.base.points import hash_rows


def draw_normal_samples(n, dimensions):
    return np.random.default_rng(n).normal(size=(n, dimensions))


def test_standardize_agrees_with_scikit_learn():
    X, X_new = draw_normal_samples(30, 4) * [1, 1e6, 1e-6, 2], draw_normal_samples(5, 4)
    scaler = StandardScaler().fit(X)
    assert_allclose(mf.standardize(X_new, ddof=0, reference=X), scaler.transform(X_new))
    assert not mf.standardize(np.full((7, 1), 0.1)).any()


@pytest.mark.parametrize("scale", [1e-300, 1e140])
def test_standardize_is_scale_invariant(scale):
    X = draw_normal_samples(30, 2)
    assert_allclose(mf.standardize(X * [1, scale]), mf.standardize(X))


def test_hashes_of_ternary_rows_do_not_collide():
    X = (np.arange(3**9)[:, None] // 3 ** np.arange(9)) % 3 - 1.0
    assert len(np.unique(hash_rows(X))) == len(X)
    assert_array_equal(hash_rows(sparse.csr_array(X)), hash_rows(-(-X + 0.0)))
