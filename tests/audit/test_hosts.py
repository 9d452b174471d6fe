"""The everyday mistakes, with each rank on a host of its own."""
import sys
import tempfile
import unittest

from harness import PROGRAMS, SANITIZED, SOURCE, run
from mistakes import MISTAKES, STRICT, Result, expect_reported, run_all
from places import marked

sys.path.append(str(SOURCE / "tests" / "network"))
from cluster import launcher, skip_without_namespaces  # noqa: E402

MISTAKES_C = "../programs/mistakes.c"


def on_hosts(layout: str, name: str, settings: dict[str, str], *program: object) -> Result:
    words = launcher(layout)
    for variable, value in settings.items():
        words += ["-x", f"{variable}={value}"]
    result: Result = run(*words, *(program or [PROGRAMS / "audit_mistakes"]), name)
    return result


class Hosts(unittest.TestCase):
    def test_each_mistake_gives_its_marked_lines(self) -> None:
        expect_reported(self, MISTAKES_C, run_all(
            MISTAKES, lambda name: on_hosts("1,1", name, MISTAKES[name].settings), at_once=5))

    if not SANITIZED:  # Programs without a sanitizer cannot load a sanitized library.
        def test_fortran_and_python_give_their_lines(self) -> None:
            sources = SOURCE / "tests" / "programs"
            fortran = self.enterContext(tempfile.TemporaryDirectory()) + "/mistakes"
            run("mpifort.openmpi", "-g", sources / "mistakes.f90", "-o", fortran)
            for source, *program in (("mistakes.f90", fortran),
                                     ("mistakes.py", "/usr/bin/python3", sources / "mistakes.py")):
                expect_reported(self, f"../programs/{source}", run_all(
                    ("abort", "wrong-type"),
                    lambda name: on_hosts("1,1", name, MISTAKES[name].settings, *program)))

    def test_a_race_draws_one_warning_and_the_seed_decides_it(self) -> None:
        results = run_all((1, 2), lambda seed: on_hosts(
            "1,2", "race", {**STRICT, "PLUMB_CHECK_SEED": str(seed)}))
        for result in results.values():
            self.assertEqual(result.stderr.count("matched a wildcard"), 1, result.stderr)
            self.assertIn(marked(MISTAKES_C, "race")[0], result.stderr)
            self.assertEqual(result.returncode, int("wildcard with rank 1" in result.stderr))


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
