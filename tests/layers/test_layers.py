"""The order of the layers."""
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SOURCE, run


def check(root):
    return run(sys.executable, SOURCE / "configure-tools" / "check_layers.py", root)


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


if __name__ == "__main__":
    unittest.main()
