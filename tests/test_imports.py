import subprocess
import sys


def test_a_small_fit_loads_no_compiler():
    fit = "mf.FilteredClustering(3).fit(np.random.default_rng(0).normal(size=(1000, 20)))"
    script = f"import sys, numpy as np, markovfilter as mf; {fit}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "markovfilter.clustering.kmeans" in loaded
    assert not {"numba", "matplotlib", "pyamg"} & set(loaded)
