"""A pytest plugin that fails the test which leaked an MPI object, and names the line that made it.

    PYTHONPATH=PREFIX/share/plumb/python plumbrun -n 2 python3 -m pytest -p pytest_plumb
"""
import ctypes
import gc
import sys
from typing import Iterator, Optional

import pytest
from _pytest.runner import runtestprotocol

LEAKS = pytest.StashKey[str]()


class Audit:
    """The functions of <plumb/audit.h>."""

    def __init__(self) -> None:
        try:
            library = ctypes.CDLL("libmpi.so.40")
            self._mark = library.plumb_leak_mark
            self._leaks_since = library.plumb_leaks_since
        except (OSError, AttributeError) as error:
            raise pytest.UsageError(
                f"pytest_plumb needs Plumb's MPI library; start pytest with plumbrun ({error})")
        self._mark.restype = ctypes.c_uint64
        self._leaks_since.restype = ctypes.c_int64
        self._leaks_since.argtypes = [ctypes.c_uint64, ctypes.c_char_p, ctypes.c_size_t]
        self._has_warmed_mpi4py = False

    def mark(self) -> int:
        self._warm_mpi4py()
        return int(self._mark())

    def leaks_since(self, mark: int) -> str:
        report = ctypes.create_string_buffer(1 << 16)
        self._leaks_since(mark, report, len(report))
        return report.value.decode(errors="backslashreplace")

    def _warm_mpi4py(self) -> None:
        """Its first reduction of Python objects makes handles that it keeps until finalize."""
        mpi = sys.modules.get("mpi4py.MPI")
        if mpi and not self._has_warmed_mpi4py and mpi.Is_initialized() and not mpi.Is_finalized():
            self._has_warmed_mpi4py = True
            mpi.COMM_SELF.allreduce(0)
            mpi.COMM_WORLD.allreduce(0)


AUDIT = pytest.StashKey[Audit]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "mpi_leaks: the test may leak MPI objects")
    config.stash[AUDIT] = Audit()


@pytest.fixture(autouse=True)
def _plumb_leak_scope(request: pytest.FixtureRequest) -> Iterator[None]:
    """It lies inside the fixtures of wider scope, and around the test's own."""
    audit = request.config.stash[AUDIT]
    mark = audit.mark()
    yield
    if audit.leaks_since(mark) and not request.node.get_closest_marker("mpi_leaks"):
        gc.collect()  # Garbage may own a handle.
        request.node.stash[LEAKS] = audit.leaks_since(mark)


def pytest_runtest_protocol(item: pytest.Item, nextitem: Optional[pytest.Item]) -> bool:
    """Holds the test's result back until its fixtures have had their chance to free."""
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    reports = runtestprotocol(item, log=False, nextitem=nextitem)
    leaks = item.stash.get(LEAKS, "")
    for report in reports:
        if leaks and report.when == "call" and report.passed:
            report.outcome = "failed"
            report.longrepr = f"The test leaked:\n{leaks}"
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True
