import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from markovfilter.base.products import multiply_sparse_block


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [1, 3, 8, 12, 31, 40])
def test_product_agrees_with_scipy(width, dtype):
    rng = np.random.default_rng(width)
    A = sparse.random_array((300, 200), density=0.02, rng=rng, format="csr", dtype=dtype)
    X, Y = rng.random((width, 200), dtype).T, rng.random((300, width), dtype)
    tolerance = {"atol": 50 * np.finfo(dtype).eps}
    assert_allclose(multiply_sparse_block(A, X, out=np.full_like(Y, np.nan)), A @ X, **tolerance)
    expected = A @ X - 2 * Y
    assert_allclose(multiply_sparse_block(A, X, addend=Y, addend_scale=-2), expected, **tolerance)
    assert_allclose(
        multiply_sparse_block(A, X, out=Y, addend=Y, addend_scale=-2), expected, **tolerance
    )
