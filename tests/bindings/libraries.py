"""Where the real MPI libraries are, and what a library exports."""
import functools
import os
import sysconfig
import unittest
from pathlib import Path

from harness import run

MULTIARCH = sysconfig.get_config_var("MULTIARCH")
SYSTEM = Path("/usr/lib") / MULTIARCH
DEBIAN_MPICH_HEADERS = Path("/usr/include") / MULTIARCH / "mpich"


def mpich5():
    """The prefix of conda-forge's mpich 5. Without one, the calling test is skipped."""
    if not os.environ.get("MPICH5_PREFIX"):
        raise unittest.SkipTest("MPICH5_PREFIX does not name a prefix with conda-forge's mpich 5")
    return Path(os.environ["MPICH5_PREFIX"])


def output_of(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@functools.cache
def symbols(library, which="--defined-only"):
    """Maps each dynamic symbol to its type and size."""
    listing = output_of("nm", "--dynamic", "--extern-only", "--portability", which, library)
    rows = [line.split() for line in listing.splitlines()]
    return {row[0]: (row[1], int(row[3], 16) if len(row) > 3 else 0) for row in rows}


def object_sizes(exported):
    return {symbol: size for symbol, (kind, size) in exported.items() if kind in "BDRV"}
