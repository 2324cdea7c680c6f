"""The parsed command line, and the checks on combinations of options."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click
from click.core import ParameterSource

if TYPE_CHECKING:
    from markovfilter.filtering.rules import RuleName
    from markovfilter.io.source import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Arguments:
    """The values of all subcommands' options. None leaves the choice to the library."""

    path: Path
    read_options: ReadOptions
    output: Path | None = None
    plot: Path | None = None
    quiet: bool = False
    label: str | None = None
    classes: Path | None = None

    # Table input
    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    standardize: bool | None = None
    transpose: bool = False
    new: Path | None = None

    # Graph input
    is_graph: bool | None = None
    directed: bool | None = None
    weight: str | None = None
    repeats: Literal["sum", "max", "min"] | None = None

    # Audit and filter
    k: int = 2
    rule: RuleName = "auto"
    fdr: float = 0.1
    suspects_only: bool = False

    # Estimator parameters, under the estimators' names
    n_components: int | None = None
    n_clusters: int | Literal["auto"] | None = None
    assign_labels: Literal["auto", "kmeans", "block_model"] | None = None
    n_neighbors: int | None = None
    epsilon: float | None = None
    metric: str | None = None
    random_state: int | None = None

    # cluster
    level_count: int = 1

    # walk
    target: str | None = None
    apply_filter: bool = False
    restart: float = 0.0
    largest_component: bool = False


def is_h5ad(path: Path) -> bool:
    return path.suffix.lower() == ".h5ad"


def is_option_given(name: str) -> bool:
    """Whether the user set the option that is stored in the field `name` of Arguments."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def reject_options(names: Collection[str], condition: str) -> None:
    """Raise a usage error if any of these options is given, as it has no effect in `condition`."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and is_option_given(option.name):
            is_negated = context.params[option.name] is False
            flag = (option.secondary_opts if is_negated else option.opts)[-1]
            raise click.UsageError(f"{flag} has no meaning {condition}.")
