"""Every function of MPI is written, and some test program calls it."""
import os
import re
import unittest

from harness import LIBRARY, PLUMB, PROGRAMS, run


def functions(listing):
    return set(re.findall(r"^(MPI_\w*[a-z]\w*) [UW]", listing.stdout, re.MULTILINE))


class Coverage(unittest.TestCase):
    def test_no_function_is_unsupported(self):
        result = run(PLUMB, "info", "--unsupported")
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_each_function_is_called_by_a_test_program(self):
        fronts = [LIBRARY / name for name in ("libmpi.so.40", "libmpi.so.12", "libmpi_abi.so.1")]
        exported = functions(run("nm", "-DP", "--defined-only", *fronts))
        programs = [path for path in PROGRAMS.iterdir()
                    if path.is_file() and os.access(path, os.X_OK)]
        called = functions(run("nm", "-DP", "--undefined-only", *programs))
        self.assertGreater(len(exported), 700)
        self.assertEqual(sorted(exported - called), [])


if __name__ == "__main__":
    unittest.main()
