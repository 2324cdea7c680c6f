"""The `markovfilter` command line."""

from markovfilter.cli.commands import main

__all__ = ["main"]
