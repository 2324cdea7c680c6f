"""Compilation with numba. Importing this module loads numba, so small inputs avoid it."""

import logging
from collections.abc import Callable
from typing import cast

import numpy as np
from numba import njit
from numba.core import event
from scipy import sparse

type CSRArrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices, data

logger = logging.getLogger(__name__)


class _CompilationListener(event.Listener):
    """Logs the first compilation of this package's code. A cache hit emits no event."""

    has_logged = False

    def on_start(self, compilation: event.Event) -> None:
        module_name = compilation.data["dispatcher"].py_func.__module__ or ""
        if not self.has_logged and module_name.startswith("markovfilter."):
            self.has_logged = True
            logger.info("Compiling numerical code, which takes a few seconds on first use")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationListener())


def compile_loop[**Parameters, Result](
    function: Callable[Parameters, Result], *, fastmath: bool | set[str] = False
) -> Callable[Parameters, Result]:
    """Compile `function` to release the GIL, with a disk cache if any directory is writable."""
    try:
        compiled = njit(function, nogil=True, cache=True, fastmath=fastmath)
    except RuntimeError:  # a read-only installation with no writable home directory
        compiled = njit(function, nogil=True, fastmath=fastmath)
    return cast("Callable[Parameters, Result]", compiled)


def get_csr_arrays(A: sparse.csr_array) -> CSRArrays:
    """Return indptr, indices and data. With unsigned indices, numba omits its wraparound check."""
    indices, indptr = A.indices, A.indptr
    if indices.dtype != np.int32 or indptr.dtype != np.int32:
        indices, indptr = sparse.safely_cast_index_arrays(A, np.int32)
    return indptr.view(np.uint32), indices.view(np.uint32), A.data
