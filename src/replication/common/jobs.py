"""Logging, loading of inputs and saving of outputs for the workflow's scripts."""

import atexit
import logging
import pickle
import sys
import time
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

from replication.common.files import Row, save_figure, save_result
from replication.common.verdicts import Claim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

logger = logging.getLogger("markovfilter")


class Job:
    """The inputs, outputs and log of one Snakemake job.

    Warnings and errors go to the console and the log file, other messages only to the file.

    Parameters
    ----------
    snakemake : snakemake.iocontainers.Snakemake
        The object that Snakemake injects into a script.

    Attributes
    ----------
    input, output, params : snakemake.iocontainers.Namedlist
        The rule's directives of the same names.
    """

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        console_handler = logging.StreamHandler()
        console_handler.setLevel(logging.WARNING)
        file_handler = logging.FileHandler(snakemake.log[0], "w", encoding="utf-8")
        logging.basicConfig(format="%(message)s", handlers=[console_handler, file_handler])
        logging.captureWarnings(True)
        logger.setLevel(logging.INFO)
        sys.excepthook = _log_exception
        atexit.register(lambda: logger.info(f"Processor time: {time.process_time():.1f} s"))

    def load(self, name: str) -> Any:
        """Unpickle the input `name`: one object for a path, a list for a list of paths."""
        paths = self.input[name]
        return _load_pickle(paths) if isinstance(paths, str) else list(map(_load_pickle, paths))

    def keep(self, result: object) -> None:
        """Write `result` to the rule's first output, for a later job to `load`."""
        save_result(result, self.output[0])

    def table(self, name: str, rows: list[Row]) -> None:
        """Write `rows` to the outputs that the rule declares with `table(name, ...)`."""
        for suffix in ".csv", ".html":
            save_result(rows, self._find_output(name + suffix))

    def figure(self, name: str, figure: Figure) -> None:
        """Write `figure` to the outputs that the rule declares with `figure(name, ...)`."""
        for suffix in ".png", ".pdf":
            save_figure(figure, self._find_output(name + suffix))

    def claims(self, claims: list[Claim]) -> None:
        """Write `claims` to the output `claims`, from which claims.csv is built."""
        save_result(claims, self.output.claims)

    def _find_output(self, file_name: str) -> str:
        paths: dict[str, str] = {Path(path).name: path for path in self.output}
        if file_name not in paths:
            raise ValueError(f"{file_name!r} is not among the rule's outputs: {', '.join(paths)}.")
        return paths[file_name]


def _load_pickle(path: str) -> object:
    return pickle.loads(Path(path).read_bytes())


def _log_exception(
    error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    """Print one line for invalid input, and the traceback for any other exception."""
    is_invalid_input = isinstance(error, ValueError | OSError)
    level = logging.INFO if is_invalid_input else logging.ERROR
    logger.log(level, "The job failed.", exc_info=(error_type, error, traceback))
    if is_invalid_input:
        logger.error(f"Error: {error}")
