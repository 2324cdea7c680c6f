import os
import subprocess
import sys
from pathlib import Path

import markovfilter

SCRIPT = """
from markovfilter.base.jit import compile_loop

@compile_loop
def double(x):
    return 2 * x

assert double(2) == 4
"""


def test_loop_compiles_without_a_writable_cache_directory(tmp_path):
    (tmp_path / "loop.py").write_text(SCRIPT)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file with the directory's name blocks even root
    variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    subprocess.run(
        [sys.executable, "loop.py"], cwd=tmp_path, env=os.environ | variables, check=True
    )


def test_only_compile_loop_enables_the_cache():
    sources = Path(markovfilter.__file__).parent.rglob("*.py")
    file_names = [path.name for path in sources if b"cache=True" in path.read_bytes()]
    assert file_names == ["jit.py"]


def test_compilation_is_logged_once_and_a_cache_hit_is_not(tmp_path):
    script = """
import logging
import numpy as np
from scipy import sparse
from markovfilter.base.products import multiply_sparse_block

logging.basicConfig(level=logging.INFO)
for dtype in np.float32, np.float64:
    multiply_sparse_block(sparse.eye_array(2, format="csr"), np.ones((2, 1), dtype))
"""
    command = [sys.executable, "-c", script]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for expected_count in 1, 0:
        output = subprocess.check_output(command, stderr=subprocess.STDOUT, env=environment)
        assert output.count(b"Compiling") == expected_count
