"""How each of the everyday mistakes is found, for the programs that make them."""
from concurrent.futures import ThreadPoolExecutor
from subprocess import CompletedProcess
from typing import Callable, Iterable, NamedTuple, TypeVar
from unittest import TestCase

from places import marked

Result = CompletedProcess[str]
Key = TypeVar("Key")

# Each wait ends as soon as all ranks have done their part, so no result depends on a clock.
PATIENT = {"PLUMB_CHECK_HOLD_SECONDS": "1000", "PLUMB_CHECK_RACE_MILLISECONDS": "100000"}
STRICT = {"PLUMB_CHECK": "strict", **PATIENT}


class Mistake(NamedTuple):
    settings: dict[str, str]
    status: int
    words: str


MISTAKES = {
    "bad-rank": Mistake({}, 6, "MPI_Send: dest is 99"),
    "crash": Mistake({"ASAN_OPTIONS": "handle_segv=0"}, 139, "rank 1: segmentation fault"),
    "abort": Mistake({}, 3, "rank 1: MPI_Abort was called with code 3"),
    "truncation": Mistake({}, 15, "the receive was posted"),
    "polling": Mistake({"PLUMB_HANG_SECONDS": "1", "PLUMB_HANG_END": "1"}, 1, " in MPI_Test on "),
    "wrong-type": Mistake(STRICT, 1, "differ in type signature"),
    "needs-buffering": Mistake(STRICT, 1, "depends on buffering"),
    "changed-buffer": Mistake(STRICT, 1, "a buffer was changed"),
    "overlap": Mistake(STRICT, 1, "overlaps that of a pending operation"),
    "conflicting-puts": Mistake(STRICT, 1, "two accesses in one epoch conflict"),
}


def run_all(keys: Iterable[Key], job: Callable[[Key], Result],
            at_once: int = 4) -> dict[Key, Result]:
    """The jobs mostly sleep."""
    keys = list(keys)
    with ThreadPoolExecutor(at_once) as pool:
        return dict(zip(keys, pool.map(job, keys)))


def expect_reported(test: TestCase, source: str, results: dict[str, Result]) -> None:
    for name, result in results.items():
        with test.subTest(name):
            test.assertEqual(result.returncode, MISTAKES[name].status, result.stderr)
            for text in (MISTAKES[name].words, *marked(source, name)):
                test.assertIn(text, result.stderr)
