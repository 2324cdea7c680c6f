"""Thread limits, and a pool for row blocks. NumPy and the compiled loops release the GIL."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import product
from numbers import Integral
from threading import Lock
from typing import TYPE_CHECKING, cast

import numpy as np

from markovfilter.base.types import Weights

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

MAX_MULTIPLICATIONS_PER_CALL = 1e10  # half a second on one core

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


def get_thread_count() -> int:
    """Return the limit of `limit_threads`, or else OMP_NUM_THREADS, or else the CPU count."""
    variable = os.environ.get("OMP_NUM_THREADS", "")
    omp_thread_count = int(variable) if variable.isdigit() else None
    n_jobs = _n_jobs.get() or omp_thread_count or -1
    return n_jobs if n_jobs > 0 else max(1, (os.process_cpu_count() or 1) + 1 + n_jobs)


@cache
def _get_blas_controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (the controller finds only loaded libraries)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _BlasLimiter:
    """Context manager factory that limits BLAS's threads.

    That setting is process-wide, and concurrent fits exit in any order. So the lowest active limit
    applies, and the last context to exit restores the original setting.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._active_limits: list[int | None] = []
        self._restore_limits: Callable[[], None] | None = None

    @contextmanager
    def __call__(self, thread_count: int | None) -> Iterator[None]:
        try:
            with self._lock:
                self._active_limits.append(thread_count)
                if len(self._active_limits) == 1:
                    self._restore_limits = _get_blas_controller().limit().restore_original_limits
                self._apply_lowest_limit()
            yield
        finally:
            with self._lock:
                self._active_limits.remove(thread_count)
                self._apply_lowest_limit()

    def _apply_lowest_limit(self) -> None:
        if limits := [limit for limit in self._active_limits if limit]:
            _get_blas_controller().limit(limits=min(limits))
        elif self._restore_limits is not None:
            self._restore_limits()


limit_blas_threads = _BlasLimiter()


@contextmanager
def limit_threads(n_jobs: int | None) -> Iterator[None]:
    """Use `n_jobs` threads inside the context: -1 is every core, -2 all but one."""
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise ValueError(f"n_jobs must be None or a nonzero integer, not {n_jobs!r}.")
    token = _n_jobs.set(n_jobs and int(n_jobs))
    try:
        with limit_blas_threads(n_jobs and get_thread_count()):
            yield
    finally:
        _n_jobs.reset(token)


@contextmanager
def use_thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Share one pool among the context's `map_row_blocks` calls, and limit BLAS to one thread."""
    if (pool := _pool.get()) is not None:
        yield pool
        return
    with limit_blas_threads(1):
        pool = ThreadPoolExecutor(get_thread_count())
        token = _pool.set(pool)
        try:
            yield pool
        finally:
            _pool.reset(token)
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a block


def map_row_blocks[Result](
    function: Callable[[slice], Result], row_count: int, block_size: int
) -> list[Result]:
    """Call `function` on each slice of `block_size` rows. The slices ignore the thread count."""
    starts = range(0, row_count, block_size)
    blocks = [slice(start, min(start + block_size, row_count)) for start in starts]
    if len(blocks) == 1 or get_thread_count() == 1:
        return [function(rows) for rows in blocks]
    with use_thread_pool() as pool:
        return list(pool.map(function, blocks))


def multiply_in_blocks[Matrix: Weights](
    A: Matrix, B: Matrix, out: np.ndarray | None = None
) -> Matrix:
    """Return A @ B by BLAS calls of under a second, since Ctrl-C is handled only between calls."""
    if not isinstance(A, np.ndarray) or not isinstance(B, np.ndarray):
        return cast("Matrix", A @ B)
    out = np.empty((len(A), B.shape[1]), np.result_type(A, B)) if out is None else out
    tile_size = int(np.sqrt(MAX_MULTIPLICATIONS_PER_CALL / len(B)))
    for i, j in product(range(0, len(A), tile_size), range(0, B.shape[1], tile_size)):
        rows, columns = slice(i, i + tile_size), slice(j, j + tile_size)
        np.matmul(A[rows], B[:, columns], out=out[rows, columns])
    return cast("Matrix", out)
