"""The paper's settings, and the names of its figures."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from replication.common.files import Row

READINGS = ("printed", "symmetrized", "walk")
PLOTTED_READINGS = ("printed", "walk")  # side by side in the figures


class ChainSettings(NamedTuple):
    """The kernel, filter and dimension of an embedding. k = 1 is the unfiltered chain P."""

    epsilon: float
    k: int
    rule: str = "min"
    dimensions: int = 2

    @property
    def chain(self) -> str:
        return "P" if self.k == 1 else "Q"


def format_filter_name(k: int, rule: str | None) -> str:
    """Return a filter's label in figures.

    >>> format_filter_name(2, "min"), format_filter_name(3, "product")
    ('k = 2', 'k = 3, product rule')
    """
    return f"k = {k}" if rule == "min" else f"k = {k}, {rule} rule"


class ChainEmbedding(TypedDict):
    """One embedding. If it is degenerate, `coordinates` is None and `status` gives the cause."""

    reading: str
    setting: ChainSettings
    coordinates: np.ndarray | None
    status: str
    # Those of the reading's operator, largest first, with one more than there are coordinates.
    eigenvalues: NotRequired[np.ndarray]
    eigenvectors: NotRequired[np.ndarray]


class Circle(NamedTuple):
    """The graph of section 4.6, and the seed of its random edges. The defaults are the paper's."""

    points: int = 100
    epsilon: float = 1 / 50
    weight: float = 1  # of a random edge
    seed: int = 0


class PaperDataset(NamedTuple):
    title: str
    section: str
    first_figure: int  # shows P; the next shows Q
    setting: ChainSettings


PAPER_DATASETS = {
    "wine": PaperDataset("Wine", "4.2", 6, ChainSettings(10, 2)),
    "heart": PaperDataset("Heart", "4.3", 8, ChainSettings(10, 2)),
    "wdbc": PaperDataset("WDBC", "4.4", 10, ChainSettings(100, 2)),
    # The paper gives no ε for Ionosphere; 10 is its most frequent value.
    "ionosphere": PaperDataset("Ionosphere", "4.5", 12, ChainSettings(10, 5, dimensions=3)),
}
WDBC_ERROR_RATES = {"P": 0.059, "Q": 0.042}
PAPER_CIRCLE = Circle()
CIRCLE_FIGURES = {5: 14, 10: 16, 20: 18}  # random edges: number of the figure of P
CIRCLE_FILTER = {"k": 5, "rule": "min"}


def get_dataset_title(dataset: str) -> str:
    return PAPER_DATASETS[dataset].title if dataset in PAPER_DATASETS else dataset


def format_embedding_figure_name(dataset: str, chain: str) -> str:
    if dataset not in PAPER_DATASETS:
        return f"embedding_{dataset}_{chain.lower()}"
    number = PAPER_DATASETS[dataset].first_figure + (chain == "Q")
    return f"fig{number:02}_{dataset}_{chain.lower()}"


def format_circle_figure_name(edges: int, chain: str) -> str:
    name = f"circle_{edges}_{chain.lower()}"
    if edges not in CIRCLE_FIGURES:
        return name
    return f"fig{CIRCLE_FIGURES[edges] + (chain == 'Q')}_{name}"


def expand_grid(**lists: Sequence[object]) -> list[Row]:
    """Return the Cartesian product, beginning with the first value of each list.

    >>> expand_grid(k=[2, 5], rule=["min"])
    [{'k': 2, 'rule': 'min'}, {'k': 5, 'rule': 'min'}]
    """
    return [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
