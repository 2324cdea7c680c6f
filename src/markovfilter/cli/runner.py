"""The steps around every subcommand: process settings, path checks, progress and errors."""

import atexit
import gc
import logging
import math
import os
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path

import click

from markovfilter.cli.arguments import Arguments, is_h5ad, reject_options
from markovfilter.cli.signals import override_signal_handlers

PROGRESS_DELAY_SECONDS = 3.0
LARGE_INPUT_BYTES = 10**7  # progress is shown without delay for a larger input file
PLOT_SUFFIXES = (".png", ".pdf", ".svg")

logger = logging.getLogger("markovfilter")


class Command(click.Command):
    """Passes an `Arguments` to its callback, and reports input errors without a traceback."""

    def invoke(self, ctx: click.Context) -> None:
        # Imports and interpreter shutdown dominate the run time on a small input, and garbage
        # collection of the libraries' objects is a large part of both.
        ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        # Arrow's default allocator does not return freed memory to the operating system.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        arguments = _build_arguments(ctx)
        _validate_output_paths(arguments)
        if arguments.output and is_h5ad(arguments.output):
            _validate_h5ad_output(arguments, self.name)
        assert self.callback is not None
        try:
            # Python's own SIGINT handler would run only after a compiled loop returns.
            with override_signal_handlers(signal.SIG_DFL), _report_progress(arguments):
                _reject_unused_read_options(arguments)
                logger.info("Reading %s", arguments.path)
                self.callback(arguments)
        except BrokenPipeError:
            raise  # click exits without a message, as `| head` expects
        except MemoryError as error:
            raise click.ClickException(f"not enough memory for {arguments.path}.") from error
        except (ValueError, RuntimeError, OSError) as error:
            raise click.ClickException(str(error)) from error


def _build_arguments(context: click.Context) -> Arguments:
    from markovfilter.io.source import ReadOptions

    values = {name: value for name, value in context.params.items() if value is not None}
    read_values = {field.name: values.pop(field.name, None) for field in fields(ReadOptions)}
    return Arguments(read_options=ReadOptions(**read_values), **values)


def _reject_unused_read_options(arguments: Arguments) -> None:
    from markovfilter.io.formats.registry import get_reader

    unused = {field.name for field in fields(arguments.read_options)}
    for path in filter(None, [arguments.path, arguments.new]):
        unused -= set(get_reader(path).option_names)
    if arguments.classes:  # read with --encoding only
        unused -= {"encoding"} & set(get_reader(arguments.classes).option_names)
    reject_options(unused, f"for the format of {arguments.path}")


def _validate_output_paths(arguments: Arguments) -> None:
    """Fail before the computation if an output is not writable or would overwrite an input."""
    from markovfilter.io.output import TABLE_SUFFIXES

    used_paths = [path for path in (arguments.path, arguments.new, arguments.classes) if path]
    for option, path, suffixes in [
        ("--output", arguments.output, (*TABLE_SUFFIXES, ".graphml", ".h5ad")),
        ("--plot", arguments.plot, PLOT_SUFFIXES),
    ]:
        if path is None:
            continue
        resolved = Path(os.path.realpath(path))
        problem = None
        if any(_is_same_file(resolved, used_path) for used_path in used_paths):
            problem = "this command reads or writes that file already"
        elif path.suffix.lower() not in suffixes:
            problem = f"its name must end in one of {', '.join(filter(None, suffixes))}"
        elif path.exists() and not path.is_file():
            pass  # a device or a pipe
        elif not resolved.parent.is_dir():
            problem = "its directory does not exist"
        elif not os.access(resolved.parent, os.W_OK | os.X_OK):
            problem = "its directory is not writable"
        if problem:
            raise click.ClickException(f"cannot write {option} {path}: {problem}.")
        used_paths.append(resolved)


def _validate_h5ad_output(arguments: Arguments, command_name: str | None) -> None:
    """The output is a copy of the input, with a result for each of its observations."""
    reject_options(["new", "transpose"], "with .h5ad output")
    if command_name == "filter" or not is_h5ad(arguments.path):
        raise click.ClickException(
            f"cannot write --output {arguments.output}: "
            "only embed, cluster and walk write .h5ad, and only if the input is .h5ad."
        )


def _is_same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first == second


@contextmanager
def _report_progress(arguments: Arguments) -> Iterator[None]:
    """Print warnings, and after a delay the library's log messages, to standard error."""
    is_large = arguments.path.is_file() and arguments.path.stat().st_size > LARGE_INPUT_BYTES
    delay = math.inf if arguments.quiet else 0 if is_large else PROGRESS_DELAY_SECONDS
    start_time, previous_level = time.monotonic(), logger.level
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("... %(message)s"))

    def is_visible(record: logging.LogRecord) -> bool:
        if record.name == "markovfilter.base.jit":  # announces a delay of its own
            return sys.stderr.isatty() and not arguments.quiet
        return time.monotonic() - start_time >= delay

    handler.addFilter(is_visible)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The graph has .* components")  # in the summary
            warnings.showwarning = _print_warning
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)


def _print_warning(message: Warning | str, *_args: object, **_kwargs: object) -> None:
    click.echo(f"Warning: {message}", err=True)
