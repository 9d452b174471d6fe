"""The order of the layers."""
import runpy
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SOURCE, run

CHECKER = SOURCE / "configure-tools" / "check_layers.py"


def check(root):
    return run(sys.executable, CHECKER, root)


class Layers(unittest.TestCase):
    def test_no_layer_reaches_upward(self):
        result = check(SOURCE)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_planted_violations_are_each_named(self):
        with tempfile.TemporaryDirectory() as root:
            path = Path(root, "device", "data", "bad.hpp")
            path.parent.mkdir(parents=True)
            path.write_text('#include "device/core/error.hpp"\n#include <mpi.h>\n'
                            '#include "device/message/matcher.hpp"\n#include "../geometry/a.hpp"\n')
            result = check(root)
        self.assertEqual(result.returncode, 1)
        self.assertEqual([line.split(": ")[0] for line in result.stderr.splitlines()],
                         [f"device/data/bad.hpp:{number}" for number in (2, 3, 4)])

    def test_public_headers_and_the_tools_that_stand_on_them_may_not_reach_inside(self):
        headers = {"include/plumb/bad.hpp": "device/core/error.hpp",
                   "src/tools/plumb/algorithms.cpp": "device/collective/table/registry.hpp",
                   "src/tools/record/tune/bad.cpp": "src/api/internals.hpp"}
        with tempfile.TemporaryDirectory() as root:
            Path(root, "device").mkdir()
            for name, header in headers.items():
                Path(root, name).parent.mkdir(parents=True)
                Path(root, name).write_text(f'#include "plumb/data.hpp"\n#include "{header}"\n')
            result = check(root)
        self.assertEqual([line.split(": ")[0] for line in result.stderr.splitlines()],
                         [f"{name}:2" for name in headers])

    def test_a_chapter_of_mpi_sees_no_vendors_header_and_no_later_chapter(self):
        with tempfile.TemporaryDirectory() as root:
            Path(root, "device").mkdir()
            Path(root, "src/mpi/comm").mkdir(parents=True)
            Path(root, "src/mpi/comm/bad.hpp").write_text(
                '#include "src/mpi/group/group.hpp"\n#include <mpi.h>\n'
                '#include "src/mpi/p2p/api.hpp"\n')
            result = check(root)
        self.assertEqual([line.split(": ")[0] for line in result.stderr.splitlines()],
                         ["src/mpi/comm/bad.hpp:2", "src/mpi/comm/bad.hpp:3"])

    def test_the_tools_that_it_names_exist(self):
        for name in runpy.run_path(str(CHECKER))["ON_THE_PUBLIC_API"]:
            self.assertTrue((SOURCE / name).exists(), name)


if __name__ == "__main__":
    unittest.main()
