"""The error rates and spectra of one rule, at each ε and k."""

from collections.abc import Sequence
from itertools import product

from replication.common.settings import READINGS, ChainSettings
from replication.data.preparation import DEFAULT_PREPROCESSING, Preprocessing, preprocess_dataset
from replication.data.uci import Dataset
from replication.embeddings.chains import choose_rounded_epsilon
from replication.embeddings.experiment import Measurements, measure_chain


def run_sweep(
    data: Dataset,
    dataset: str,
    epsilons: Sequence[float | str],
    k: Sequence[int],
    rule: str = "min",
    dimensions: int = 2,
    readings: Sequence[str] = READINGS,
    preprocessing: Preprocessing = DEFAULT_PREPROCESSING,
) -> Measurements:
    """Each of `epsilons` is a number or, as in "0.1x", a multiple of the default for the data."""
    points, measurements = preprocess_dataset(data, preprocessing), Measurements()
    for epsilon, depth in product(epsilons, k):
        if isinstance(epsilon, str):
            epsilon = choose_rounded_epsilon(points["features"], float(epsilon.removesuffix("x")))
        setting = ChainSettings(epsilon, depth, rule, dimensions)
        measure_chain(measurements, dataset, points, setting, readings, preprocessing)
    return measurements
