"""Shared by all experiments: the paper's settings, tables, intervals and verdicts."""
