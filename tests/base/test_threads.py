import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from shapes import make_blob_row
from threadpoolctl import threadpool_info, threadpool_limits

import markovfilter as mf
from markovfilter.base.threads import (
    get_thread_count,
    limit_blas_threads,
    limit_threads,
    map_row_blocks,
    multiply_in_blocks,
)


def get_blas_thread_counts():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def three_blas_threads():
    with threadpool_limits(3, "blas"):
        yield


def test_overlapping_limits_exit_in_entry_order(three_blas_threads):
    first, second = limit_blas_threads(1), limit_blas_threads(2)
    first.__enter__()
    second.__enter__()
    assert get_blas_thread_counts() == {1}
    first.__exit__(None, None, None)
    assert get_blas_thread_counts() == {2}
    second.__exit__(None, None, None)
    assert get_blas_thread_counts() == {3}


def test_concurrent_fits_agree_and_restore_blas_threads(three_blas_threads):
    X, _ = make_blob_row(150, dimensions=8)
    with ThreadPoolExecutor(4) as pool:
        labelings = list(pool.map(lambda _: mf.FilteredClustering(2).fit_predict(X), range(8)))
    assert get_blas_thread_counts() == {3}
    assert (np.array(labelings) == labelings[0]).all()


def test_n_jobs_may_be_a_numpy_integer():
    with limit_threads(np.int64(2)):
        assert (get_thread_count(), get_blas_thread_counts()) == (2, {2})


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_invalid_n_jobs_raises(n_jobs):
    with pytest.raises(ValueError, match="n_jobs"):
        mf.FilteredEmbedding(n_jobs=n_jobs).fit(make_blob_row()[0])


def test_tiled_product_equals_matmul(monkeypatch):
    monkeypatch.setattr("markovfilter.base.threads.MAX_MULTIPLICATIONS_PER_CALL", 100)
    A, B = np.arange(70.0).reshape(10, 7), np.arange(56.0).reshape(7, 8)
    assert (multiply_in_blocks(A, B) == A @ B).all()


def test_interrupt_does_not_wait_for_running_blocks(three_blas_threads, default_signal_handlers):
    started, finished, release = [], [], threading.Event()

    def wait_for_release(rows):
        started.append(rows)
        if rows.start == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        finished.append(release.wait(10))

    with pytest.raises(KeyboardInterrupt), limit_threads(2):
        map_row_blocks(wait_for_release, 1000, 1)
    assert not finished
    release.set()
    assert len(started) < 500
    assert get_blas_thread_counts() == {3}
