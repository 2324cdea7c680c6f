"""The summary of a run: the figure of all verdicts, and the console output."""
