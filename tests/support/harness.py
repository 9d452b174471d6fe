"""Paths of the build under test, and a way to run commands with a time limit."""
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
SOURCE = Path(os.environ["SOURCE_DIR"])
SANITIZED = bool(os.environ.get("SANITIZE"))
PLUMBRUN = BUILD / "bin" / "plumbrun"
PLUMB = BUILD / "bin" / "plumb"
LIBRARY = BUILD / "lib" / "plumb"
PROGRAMS = BUILD / "tests" / "bin"


def run(*command, env=None, timeout=120, stdin="", cwd=None):
    """Runs a command to its end, with `env` added to the environment, and captures its text."""
    return subprocess.run(
        [str(word) for word in command], env={**os.environ, **(env or {})}, input=stdin,
        capture_output=True, text=True, errors="surrogateescape", timeout=timeout, cwd=cwd)


def plumbrun(ranks, *command, **options):
    return run(PLUMBRUN, "-n", ranks, *command, **options)
