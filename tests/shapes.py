"""Small graphs and point sets whose answers are known."""

import numpy as np
from scipy import linalg, sparse


def make_path(n):
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1], format="csr")


def make_cycle(n):
    step = sparse.eye_array(n, format="csr")[np.roll(np.arange(n), 1)]
    return step + step.T


def make_lattice(side):
    return sparse.csr_array(sparse.kronsum(make_path(side), make_path(side)))


def make_cliques(*sizes):
    return linalg.block_diag(*(1 - np.eye(size) for size in sizes))


def make_barbell(bridge):
    W = make_cliques(5, 5)
    W[4, 5] = W[5, 4] = bridge
    return W


def make_blob_row(size=50, count=2, dimensions=2, seed=0):
    labels = np.repeat(np.arange(count), size)
    X = np.random.default_rng(seed).normal(size=(len(labels), dimensions))
    X[:, 0] += 10 * labels
    return X, labels


def make_banded_graph(n, degree, seed=0, symmetric=True):
    """Edges within a band, so that there are triangles."""
    rng = np.random.default_rng(seed)
    rows = np.repeat(np.arange(n), degree)
    columns = (rows + rng.integers(-2 * degree, 2 * degree + 1, len(rows))) % n
    W = sparse.csr_array((rng.random(len(rows)), (rows, columns)), shape=(n, n))
    return W + W.T if symmetric else W


def make_hub_graph(n, seed=0):
    """Each vertex joins six earlier ones, mostly the first few. The walk on it mixes quickly."""
    rows = np.repeat(np.arange(1, n), 6)
    columns = (rows * np.random.default_rng(seed).random(len(rows)) ** 2).astype(int)
    W = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(n, n))
    return (W + W.T).sign()


def make_from_edges(i, j, n):
    """An unweighted graph with these edges, less loops and repeats."""
    i, j = i[i != j].astype(np.int32), j[i != j].astype(np.int32)
    A = sparse.csr_array((np.ones(len(i)), (i, j)), shape=(n, n))
    return (A + A.T > 0).astype(float)


def make_planted_partition(groups, size, within, between, seed=0):
    """Equal groups, with about these degrees within a group and to anywhere."""
    rng, n = np.random.default_rng(seed), groups * size
    i = rng.integers(n, size=int(n * (within + between) / 2))
    near = i // size * size + rng.integers(size, size=len(i))
    stays = rng.random(len(i)) * (within + between) < within
    j = np.where(stays, near, rng.integers(n, size=len(i)))
    return make_from_edges(i, j, n), np.arange(n) // size


def add_random_edges(W, count, seed=0, probabilities=None):
    """W with that many random pairs set to its top weight."""
    ends = np.random.default_rng(seed).choice(W.shape[0], (2, count), p=probabilities)
    return W.maximum(W.max() * make_from_edges(*ends, W.shape[0])).tocsr()


def convert_to_dense(W):
    return W.toarray() if sparse.issparse(W) else W


def is_same_partition(a, b):
    return len(set(a)) == len(set(b)) == len(set(zip(a, b, strict=True)))
