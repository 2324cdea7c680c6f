"""The command as a process, and its manual."""

import os
import re
import resource
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from markovfilter.cli import main
from markovfilter.filtering.rules import RULES

MANUAL = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
FILTER_COMMAND = [sys.executable, "-m", "markovfilter", "filter", "edges.csv", "-q"]


@pytest.fixture(autouse=True)
def write_input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges = [f"vertex {i},vertex {j}\n" for i in range(120) for j in range(i)]
    Path("edges.csv").write_text("".join(edges))
    Path("out.csv").write_text("old")


def assert_files_unchanged():
    assert sorted(path.name for path in Path().iterdir()) == ["edges.csv", "out.csv"]
    assert Path("out.csv").read_text() == "old"


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "markovfilter", "embed", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--label" in result.stdout
    assert not re.search("numpy|scipy|pandas|pyarrow|sklearn|matplotlib", result.stderr)


def test_a_full_disk_leaves_the_old_output():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    command = [*FILTER_COMMAND, "-o", "out.csv"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert result.returncode == 1
    assert result.stderr == "Error: cannot write out.csv: File too large\n"
    assert_files_unchanged()


def test_closed_pipe_prints_no_error():
    with subprocess.Popen(
        FILTER_COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"source,target,weight,filtered_weight,p_false\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("signal", [2, 15], ids=["Ctrl-C", "kill"])
def test_an_interrupted_write_leaves_the_old_output(signal, monkeypatch, default_signal_handlers):
    def write_half(_table, file, _separator):
        file.write(b"half")
        os.kill(os.getpid(), signal)
        return []

    monkeypatch.setattr("markovfilter.io.output._write_text", write_half)
    assert CliRunner().invoke(main, "filter edges.csv -o out.csv").exit_code == 1
    assert_files_unchanged()


def test_the_manual_has_every_option():
    options = [option for command in main.commands.values() for option in command.params]
    flags = {flag for option in options for flag in option.opts if flag.startswith("-")}
    assert all(f"`{rule}`" in MANUAL for rule in RULES)
    assert flags <= set(re.findall(r"`(-[-\w]+)", MANUAL))


def test_manual_examples_run():
    printed = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "markovfilter":  # in this process, which has the libraries loaded
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
            printed += result.stdout.splitlines()
        else:
            line = re.sub("^python", shlex.quote(sys.executable), line)
            subprocess.run(line, shell=True, check=True)
    assert re.fullmatch(r"fay,0\.142857\d*,0,0", printed[-1])
    assert Path("embedded.png").exists()


def test_nanoseconds_pass_through_without_pandas():
    times = pa.array(np.arange(30) + 1_700_000_000_123_456_789, pa.timestamp("ns"))
    waits = pa.array(np.arange(30) ** 2, pa.duration("ns"))
    parquet.write_table(pa.table({"x": np.sqrt(np.arange(30)), "at": times, "wait": waits}), "t.pq")
    Path("pandas.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "markovfilter", "embed", "t.pq"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "0,2023-11-14 22:13:20.123456789," in result.stdout
    assert "at, wait (text)" in result.stderr
