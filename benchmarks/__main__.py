"""`make bench` runs every benchmark module, and `make bench ARGS="speed walk"` the named ones.

MODULE.NAME runs one entry of the module's SUBCOMMANDS, as in ARGS="speed.small hubs.shapes".
"""

import sys
from collections.abc import Callable
from importlib import import_module

from benchmarks.speed import warm_compilation_cache
from replication.pages.rendering import refresh_pages

MODULES = [
    "everyday",
    "speed",
    "hubs",
    "scaling",
    "command_line",
    "halfspace",
    "walk",
    "audit",
    "networks",
    "tables",
    "robustness",
]
UNTIMED_MODULES = "audit", "networks", "tables", "robustness"  # these score accuracy only


def resolve_command(command: str) -> Callable[[], None]:
    """Return the function that `command` names, or exit with the valid choices."""
    module_name, _, subcommand = command.partition(".")
    if module_name not in MODULES:
        sys.exit(f"Unknown benchmark {command!r}. Choose from: {', '.join(MODULES)}.")
    module = import_module(f"benchmarks.{module_name}")
    subcommands = getattr(module, "SUBCOMMANDS", {})
    if subcommand and subcommand not in subcommands:
        choices = [module_name, *(f"{module_name}.{name}" for name in subcommands)]
        sys.exit(f"Unknown benchmark {command!r}. Choose from: {', '.join(choices)}.")
    return subcommands[subcommand] if subcommand else module.run_benchmarks


if __name__ == "__main__":
    benchmarks = [resolve_command(command) for command in sys.argv[1:] or MODULES]
    if any(not command.startswith(UNTIMED_MODULES) for command in sys.argv[1:] or MODULES):
        warm_compilation_cache()
    for run_benchmark in benchmarks:
        run_benchmark()
    refresh_pages()
