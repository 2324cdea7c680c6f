import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import convert_to_dense, make_banded_graph, make_blob_row

import markovfilter as mf


def apply_two_step_min(W, k):
    W = convert_to_dense(W)
    return np.minimum(W, W @ (W / W.sum(axis=1, keepdims=True).clip(1e-300)))


def test_callable_rule_matches_builtin_rule(convert_storage):
    W = convert_storage(convert_to_dense(make_banded_graph(50, 4)))
    assert_allclose(
        convert_to_dense(mf.filter_kernel(W, rule=apply_two_step_min)),
        convert_to_dense(mf.filter_kernel(W)),
    )


@pytest.mark.parametrize("epsilon", [None, 30])
def test_transform_supports_callable_rule(epsilon):
    X = make_blob_row()[0] * [0.3, 1]
    custom, builtin = (
        mf.FilteredEmbedding(rule=r, epsilon=epsilon).fit(X) for r in (apply_two_step_min, "min")
    )
    assert_allclose(custom.transform(X + 0.1), builtin.transform(X + 0.1), atol=1e-8)


def test_callable_rule_cannot_mutate_input():
    W = 1 - np.eye(4)
    mf.filter_kernel(W, rule=lambda W, k: np.multiply(W, 2, out=W))
    assert_array_equal(W, 1 - np.eye(4))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda W, k: None, "must return weights"),
        (lambda W, k: -W, "Negative values"),
        (lambda W, k: W[:2, :2], "shape"),
        (lambda W, k: np.triu(W), "symmetric M"),
    ],
)
def test_callable_rule_result_is_validated(rule, message):
    with pytest.raises(ValueError, match=message):
        mf.filter_kernel(1 - np.eye(4), rule=rule)
