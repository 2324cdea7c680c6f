"""The result types of the walk functions, which depend on the type of their input."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from markovfilter.base.types import FloatArray

if TYPE_CHECKING:
    import pandas as pd

type VertexValues = FloatArray | dict[Hashable, float] | pd.Series[float]
type VertexRows = FloatArray | dict[Hashable, FloatArray] | pd.DataFrame
type PairValues = FloatArray | dict[Hashable, Mapping[Hashable, float]] | pd.DataFrame
