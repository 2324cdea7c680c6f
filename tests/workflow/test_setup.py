"""The set-up of `.venv`, against package indexes in a temporary directory."""

import os
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pytest
import yaml
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
INSTALL_DEMO = ["pip", "install", "--python", sys.executable, "--target", "target", "demo==2"]


@pytest.fixture(autouse=True)
def checkout_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "Makefile", ".python-version":
        shutil.copy(ROOT / name, tmp_path)
    Path("bin").mkdir()
    Path("bin/uv").symlink_to(find_uv_bin())
    Path("empty").mkdir()
    write_wheel("current", "demo", 2)
    write_wheel("outdated", "demo", 1)


def write_wheel(index, name, version, script=""):
    directory = Path(index, name)
    directory.mkdir(parents=True, exist_ok=True)
    stem = f"{name}-{version}"
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with ZipFile(directory / f"{stem}-py3-none-any.whl", "w") as wheel:
        for file_name, text in files.items():
            wheel.writestr(f"{stem}.dist-info/{file_name}", text)
        executable = ZipInfo(f"{stem}.data/scripts/{name}")
        executable.external_attr = 0o100755 << 16
        wheel.writestr(executable, f"#!/bin/sh\n{script}\n")
    links = [f'<a href="{path.name}">{path.name}</a>' for path in directory.glob("*.whl")]
    (directory / "index.html").write_text("".join(links))


def run_uv(arguments, pip_conf="", **variables):
    """`{uri}` and `{path}` stand for the checkout. No setting of the machine has any effect."""
    location = {"uri": Path.cwd().as_uri(), "path": Path.cwd()}
    defaults = "[global]\nindex-url = {uri}/empty\nextra-index-url =\nfind-links =\n[install]\n"
    Path("pip.conf").write_text((defaults + pip_conf).format(**location))
    environment = {"PATH": "{path}/bin", "PIP_CONFIG_FILE": "pip.conf", "HOME": "{path}"}
    environment |= {"UV_NO_CONFIG": "1", "UV_HTTP_RETRIES": "0", "UV_PYTHON_DOWNLOADS": "never"}
    environment |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", **variables}
    environment = {name: value.format(**location) for name, value in environment.items()}
    command = [sys.executable, ROOT / "workflow/run_uv.py", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def get_error_line(result):
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("pip_conf", "variables"),
    [
        ("index-url = {uri}/current", {}),
        ("index-url = {uri}/current", {"PIP_QUIET": "1"}),
        ("index-url = {uri}/current\nquiet = 1", {}),
        ("index-url = {uri}/outdated", {"PIP_INDEX_URL": "{uri}/current"}),
        ("index-url = {uri}/outdated", {"UV_INDEX_URL": "{uri}/current"}),
        ("index-url = {uri}/outdated", {"UV_DEFAULT_INDEX": "{uri}/current"}),
        ("index-url = {uri}/current\nextra-index-url = {uri}/outdated", {}),
        ("extra-index-url =\n  {uri}/outdated\n  {uri}/current", {}),
        ("find-links = {path}/missing ~/current/demo", {}),
    ],
)
def test_uv_installs_from_the_configured_index(pip_conf, variables):
    result = run_uv(INSTALL_DEMO, pip_conf, **variables)
    assert (result.returncode, result.stderr) == (0, "")
    assert Path("target/demo-2.dist-info").exists()


def test_no_index_disables_the_configured_index():
    result = run_uv(INSTALL_DEMO, "index-url = {uri}/current\nno-index = true")
    assert "demo" in get_error_line(result)


def test_an_unreachable_index_is_reported_without_its_password():
    with socket.socket() as unused:  # bound but not listening, so it refuses connections
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        line = get_error_line(run_uv(INSTALL_DEMO, f"index-url = http://user:secret@{host}/"))
    assert host in line and "Connection refused" in line and "pip config list" in line
    assert "secret" not in line + Path("build/setup.log").read_text()


def test_a_missing_interpreter_is_reported():
    Path(".python-version").write_text("3.99\n")
    assert "Put Python 3.99 on PATH" in get_error_line(run_uv(["venv", "--python", "3.99"]))


def test_a_failed_build_names_the_compiler():
    Path("source").mkdir()
    Path("source/backend.py").write_text("raise SystemExit('error: cc not found')")
    build_system = 'requires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    Path("source/pyproject.toml").write_text(f"[build-system]\n{build_system}")
    line = get_error_line(run_uv([*INSTALL_DEMO[:-1], "./source"]))
    assert "cc not found" in line and "Install a C compiler" in line


def test_pip_installs_the_pinned_uv_if_none_is_on_path():
    Path("bin/uv").unlink()
    Path("requirements.txt").write_text("uv==1\n")
    assert "Put uv on PATH" in get_error_line(run_uv(["help"]))
    for version in 1, 2:
        write_wheel("current", "uv", version, script=f'echo {version} "$@" > called')
    result = run_uv(["help"], "index-url = {uri}/current\nuser = true", PIP_REQUIRE_VIRTUALENV="1")
    assert result.returncode == 0, result.stderr
    assert Path("called").read_text() == "1 help\n"


@pytest.mark.parametrize(
    ("installed_version", "expected_commands"),
    [("3.11", ["venv", "pip"]), (None, ["venv", "pip"]), (PYTHON_VERSION, ["pip"])],
)
def test_make_recreates_only_a_venv_of_another_python(installed_version, expected_commands):
    for name in "requirements.txt", "pyproject.toml":
        Path(name).touch()
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/python").symlink_to(interpreter := Path("bin/python").absolute())
    if installed_version:
        interpreter.write_text(f"#!/bin/sh\necho Python {installed_version}.1\n")
        interpreter.chmod(0o755)
    # The marker of a finished set-up, unless the case is an update of the pins.
    if installed_version != PYTHON_VERSION:
        Path(f".venv/.installed-{installed_version or PYTHON_VERSION}").touch()
    command = ["make", f".venv/.installed-{PYTHON_VERSION}", "UV=echo uv", "COMPILE=true"]
    output = subprocess.check_output(command, env={"PATH": os.environ["PATH"]}, text=True)
    commands = [line.split()[1] for line in output.splitlines() if line.startswith("uv ")]
    assert commands == expected_commands


def test_every_file_names_the_same_python():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    conda = yaml.safe_load((ROOT / "environment.yml").read_text())
    assert project["requires-python"] == f">={PYTHON_VERSION}"
    assert f"python={PYTHON_VERSION}" in conda["dependencies"]
