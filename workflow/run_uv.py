"""Run uv in the checkout with pip's index settings, and report a failure in one line.

The Makefile calls this before `.venv` exists, so it runs on any Python from 3.8, with no library.
"""

from __future__ import annotations

import ast
import os
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

UV_DIRECTORY = Path("build/uv")
LOG_PATH = Path("build/setup.log")
PIP = [sys.executable, "-m", "pip"]
PIP_SECTIONS = ("global", "install", ":env:")  # in increasing precedence
# uv reads neither pip.conf nor PIP_*. Variables, unlike arguments, keep credentials out of `ps`.
# UV_INDEX_URL ranks below UV_DEFAULT_INDEX, so a user's value of either one takes precedence.
UV_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
INDEX_ADVICE = "Check the network and the package index (`pip config list`)"


def read_pip_options() -> dict[str, str]:
    """Return the options that `pip install` would use, or none if this Python has no pip."""
    # PIP_QUIET would suppress the listing.
    environment = {**os.environ, "PIP_QUIET": "0"}
    listing = subprocess.run(
        [*PIP, "config", "list"], env=environment, capture_output=True, text=True
    ).stdout
    return {
        name: ast.literal_eval(value)
        for section in PIP_SECTIONS
        for name, value in re.findall(rf"^{section}\.([\w-]+)=(.*)$", listing, re.MULTILINE)
    }


def convert_pip_options(options: dict[str, str]) -> dict[str, str]:
    """Return the environment variables that give uv these options and the system's certificates."""
    variables = {"UV_SYSTEM_CERTS": "1", "UV_NATIVE_TLS": "1"}  # the current and the former name
    for name, variable in UV_VARIABLES.items():
        if value := options.get(name):
            variables[variable] = os.path.expanduser(value.replace("\n", " ").strip())
    # pip adds `cert` to the system's certificates. In uv it would replace them.
    if "SSL_CERT_FILE" in variables and (system_directory := ssl.get_default_verify_paths().capath):
        variables["SSL_CERT_DIR"] = system_directory
    # pip skips a directory that does not exist, and uv fails on it.
    links = [os.path.expanduser(link) for link in options.get("find-links", "").split()]
    if links := [link for link in links if "://" in link or Path(link).exists()]:
        variables["UV_FIND_LINKS"] = ",".join(links)
    if "UV_EXTRA_INDEX_URL" in variables:
        # pip searches every index. By default uv stops at the first that has any version.
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    return variables


def run_logged(command: list[str], environment: dict[str, str], advice: str) -> None:
    """Run `command` with its output in LOG_PATH. If it fails, exit with the cause and `advice`."""
    with LOG_PATH.open("w") as log:
        exit_code = subprocess.call(command, env=environment, stdout=log, stderr=log)
    if exit_code:
        output = LOG_PATH.read_text(encoding="utf-8", errors="replace")
        errors = re.findall(r"(?im)^\s*(?:error|cause|caused by): (.*?)\.?$", output)
        errors = errors or output.strip().splitlines()[-1:] or [f"exit code {exit_code}"]
        cause = ": ".join(dict.fromkeys([errors[0], errors[-1]]))
        if "build backend returned an error" in output:  # a library with no wheel
            advice = "Install a C compiler and Python's header files"
        sys.exit(f"Set-up failed: {cause}. {advice}, then run make again. Details: {LOG_PATH}")


def find_uv() -> str:
    """Return the path of uv: from PATH, or else from UV_DIRECTORY, where pip installs it."""
    local_uv = UV_DIRECTORY / "bin" / "uv"
    if uv := shutil.which("uv") or shutil.which(str(local_uv)):
        return uv
    (pin,) = re.findall(r"(?m)^uv==.*", Path("requirements.txt").read_text())
    command = [*PIP, "install", "--upgrade", "--only-binary=uv", f"--target={UV_DIRECTORY}", pin]
    # Either setting makes pip reject --target, which writes only inside the checkout.
    environment = {**os.environ, "PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"}
    run_logged(command, environment, "Put uv on PATH, or check that pip can reach its index")
    return str(local_uv)


def main(arguments: list[str]) -> None:
    LOG_PATH.parent.mkdir(exist_ok=True)
    options = read_pip_options()
    environment = {**convert_pip_options(options), "UV_NO_WRAP": "1", **os.environ}
    if options.get("no-index", "").lower() in ("1", "on", "true", "yes"):
        arguments = [*arguments, "--no-index"]  # uv has no variable for it
    advice = INDEX_ADVICE
    if arguments[0] == "venv":
        advice = f"Put Python {Path('.python-version').read_text().strip()} on PATH"
    run_logged([find_uv(), *arguments], environment, advice)


if __name__ == "__main__":
    main(sys.argv[1:])
