"""Embed a data set's chains P and Q, and record their errors and spectra."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from replication.common.files import Row
from replication.common.rules import format_rule_name
from replication.common.settings import READINGS, ChainEmbedding, ChainSettings
from replication.data.preparation import DEFAULT_PREPROCESSING, Preprocessing, preprocess_dataset
from replication.data.uci import Dataset
from replication.embeddings.chains import (
    choose_rounded_epsilon,
    embed_readings,
    pair_with_unfiltered,
)
from replication.embeddings.classifier import fit_classifier
from replication.embeddings.scores import list_positive_classes
from replication.embeddings.spectra import build_spectrum_rows, detect_crossings


@dataclass
class Measurements:
    rows: list[Row] = field(default_factory=list)  # of error_rates.csv or sweep.csv
    halfspaces: list[Row] = field(default_factory=list)  # rows with their normal and offset
    spectra: list[Row] = field(default_factory=list)  # rows of spectra.csv


@dataclass
class EmbeddingResult:
    dataset: str
    points: Dataset
    setting: ChainSettings  # of Q
    embeddings: dict[tuple[str, str], ChainEmbedding]  # by reading and chain
    measurements: Measurements


def embed_dataset(
    data: Dataset,
    dataset: str,
    epsilon: float | None,
    k: int,
    rule: str = "min",
    dimensions: int = 2,
    readings: Sequence[str] = READINGS,
    preprocessing: Preprocessing = DEFAULT_PREPROCESSING,
) -> EmbeddingResult:
    """Embed P and Q under each reading. `epsilon=None` chooses it from the data."""
    points = preprocess_dataset(data, preprocessing, name=dataset)
    X = points["features"]
    setting = ChainSettings(epsilon or choose_rounded_epsilon(X), k, rule, dimensions)
    embeddings, measurements = {}, Measurements()
    for chain_setting in pair_with_unfiltered(setting):
        for embedding in measure_chain(
            measurements, dataset, points, chain_setting, readings, preprocessing
        ):
            reading, chain = embedding["reading"], chain_setting.chain
            embeddings[reading, chain] = embedding
            if embedding["coordinates"] is None:
                message = f"{dataset}, {reading} reading of {chain} is {embedding['status']}."
                logging.getLogger("markovfilter").warning(message)
    measurements.rows.sort(key=lambda row: readings.index(row["reading"]))
    return EmbeddingResult(dataset, points, setting, embeddings, measurements)


def measure_chain(
    output: Measurements,
    dataset: str,
    points: Dataset,
    setting: ChainSettings,
    readings: Sequence[str],
    preprocessing: Preprocessing,
) -> list[ChainEmbedding]:
    """Embed one chain under each reading, and append its errors and spectra to `output`."""
    X, labels = points["features"], points["labels"]
    embeddings = embed_readings(X, setting, readings)
    crossings = detect_crossings(X, setting, readings)
    filter_columns = {"rule": None if setting.k == 1 else format_rule_name(setting.rule)}
    data_columns = preprocessing._replace(features=X.shape[1])._asdict()
    for embedding in embeddings:
        Y, reading = embedding["coordinates"], embedding["reading"]
        key: Row = {"dataset": dataset, "reading": reading, "chain": setting.chain}
        key |= {"epsilon": setting.epsilon, "k": setting.k}
        for row in build_spectrum_rows(embedding):
            output.spectra.append(key | row | {"n": len(X)} | filter_columns | data_columns)
        for positive_class in list_positive_classes(labels):
            is_positive = np.asarray(labels == positive_class)
            halfspace = None if Y is None else fit_classifier(Y, is_positive)
            row = key | {
                "positive_class": positive_class,
                "errors": halfspace and halfspace.errors,
                "n": len(X),
                "error_rate": halfspace and halfspace.errors / len(X),
                **filter_columns,
                "dimensions": setting.dimensions,
                "status": embedding["status"],
                "at_crossing": None if Y is None else crossings[reading],
                **data_columns,
            }
            output.rows.append(row)
            if halfspace:
                plane = {"normal": halfspace.normal, "offset": halfspace.offset}
                output.halfspaces.append(row | plane)
    return embeddings
