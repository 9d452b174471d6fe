"""Runs jobs on pretend hosts, with Plumb's library on the path."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import LIBRARY, PROGRAMS, run

HERE = Path(__file__).resolve().parent
ACROSS_HOSTS = PROGRAMS / "across_hosts"
WHICH_LIBRARY = PROGRAMS / "packaged_which_library"
PROVIDERS = ("tcp", "net")
SKIPPED = 77
# PMIx and libfabric leak on their own. The Valgrind tests tell their blocks from Plumb's.
ENVIRONMENT = {"LD_LIBRARY_PATH": str(LIBRARY), "ASAN_OPTIONS": "detect_leaks=0"}


def launcher(layout: str, **settings: object) -> list[str]:
    """The words that start a job. `layout` gives each host's ranks, as in "2,1"."""
    variables = {**ENVIRONMENT, **{f"PLUMB_{name}": value for name, value in settings.items()}}
    words = [str(HERE / "netns-cluster"), "-m", layout, "--"]
    for name, value in variables.items():
        words += ["-x", f"{name}={value}"]
    return words


def on_hosts(layout: str, *command: object, **settings: object) -> subprocess.CompletedProcess[str]:
    result: subprocess.CompletedProcess[str] = run(
        *launcher(layout, **settings), *command, timeout=150)
    return result


def ranks_in(layout: str) -> int:
    return sum(map(int, layout.split(",")))


def enter_cluster(layout: str, *helpers: object, seconds: int = 280) -> None:
    """Starts this script again on the first of some pretend hosts, unless it is there."""
    if "CLUSTER_SLOTS" in os.environ:
        return
    skip_without_namespaces()
    words = [HERE / "netns-cluster", "-m", layout, "-t", seconds, "-c", *helpers, sys.executable]
    os.execv(HERE / "netns-cluster", [*map(str, words), *sys.argv])


def has_slurm() -> bool:
    return os.geteuid() == 0 and shutil.which("slurmd", path="/usr/sbin") is not None


def skip_without_namespaces() -> None:
    result = on_hosts("1", "true")
    if result.returncode in (2, SKIPPED):
        print(f"Skipped, since pretend hosts cannot be made here: {result.stderr}")
        sys.exit(SKIPPED)
