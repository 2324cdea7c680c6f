"""Measure the time and peak memory of a case in a fresh process, and save tables of results."""

import csv
import json
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

type Metrics = dict[str, Any]  # JSON values
type Row = Sequence[object]

RESULTS = Path(__file__).parent / "results"
MAX_REPEAT_SECONDS = 2  # no further repeat starts after these have taken so long


@dataclass(frozen=True)
class Case[Result]:
    """A call to time, with its input prepared, and an untimed evaluation of its result."""

    run: Callable[[], Result]
    evaluate: Callable[[Result], Metrics] = lambda _: {}


@dataclass(frozen=True)
class Timing:
    first_seconds: float  # the first call, with lazy imports and the loading of compiled code
    warm_seconds: float  # the median of the repeated calls
    peak_megabytes: int  # of the process after the first call, input included
    metrics: Metrics


def measure_case(
    prepare_case: Callable[..., Case],
    *args: object,
    repeats: int = 3,
    evaluate: bool = True,
    timeout: float = 900,
) -> Timing:
    """Time `prepare_case(*args)` in a child process. `args` must be JSON values.

    With repeats=0 the warm time is that of the first call. Raises `subprocess.TimeoutExpired` after
    `timeout` seconds.
    """
    name = f"{prepare_case.__module__}:{prepare_case.__name__}"
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.harness", json.dumps([name, args, repeats, evaluate])],
        timeout=timeout,
        cwd=Path(__file__).parents[1],
    )
    return Timing(**json.loads(output.splitlines()[-1]))


def save_table(name: str, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Print each row as it is produced, then write results/NAME.csv with 3 significant digits."""
    lines = []
    for row in chain([header], rows):
        lines.append([f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else c for c in row])
        print(*("" if cell is None else cell for cell in lines[-1]), sep=" | ", flush=True)
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)


def _read_peak_megabytes() -> int:
    # getrusage would include the size of the parent process at the fork.
    status = Path("/proc/self/status").read_text()
    return round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)


def _time_call[Result](function: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def _time_case(name: str, args: list[object], repeats: int, evaluate: bool) -> Timing:
    case = resolve_name(name)(*args)
    first_seconds, result = _time_call(case.run)
    peak_megabytes, repeat_seconds = _read_peak_megabytes(), []
    for _ in range(repeats):
        del result
        seconds, result = _time_call(case.run)
        repeat_seconds.append(seconds)
        if sum(repeat_seconds) > MAX_REPEAT_SECONDS:
            break
    warm_seconds = statistics.median(repeat_seconds or [first_seconds])
    metrics = case.evaluate(result) if evaluate else {}
    return Timing(first_seconds, warm_seconds, peak_megabytes, metrics)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    print(json.dumps(asdict(_time_case(*json.loads(sys.argv[1])))))
