import numpy as np


def quantile(W, k, q):
    """Cap each weight at the q-quantile of WP, WP², …, WPᵏ⁺¹."""
    P = W / W.sum(axis=1, keepdims=True).clip(1e-300)
    walks = [W @ P]
    for _ in range(k):
        walks.append(walks[-1] @ P)
    return np.minimum(W, np.quantile(walks, q, axis=0))


def median(W, k):
    return quantile(W, k, 0.5)
