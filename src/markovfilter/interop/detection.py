"""Type checks that import no optional library: if an instance exists, its library is loaded."""

import sys
from typing import TYPE_CHECKING, TypeIs

from markovfilter.base.types import NetworkxGraph

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData


def _is_instance(value: object, module_name: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module_name), class_name, ()))


def is_networkx_graph(value: object) -> TypeIs[NetworkxGraph]:
    return _is_instance(value, "networkx", "Graph")


def is_dataframe(value: object) -> TypeIs[pd.DataFrame]:
    return _is_instance(value, "pandas", "DataFrame")


def is_anndata(value: object) -> TypeIs[AnnData]:
    return _is_instance(value, "anndata", "AnnData")


def is_series(value: object) -> TypeIs[pd.Series]:
    return _is_instance(value, "pandas", "Series")
