"""Costs that must not be quadratic, counted in instructions by Callgrind."""
import re
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAMS, plumbrun

# Ten times for the work, and the rest for a tree that is deeper. A quadratic cost is near 100.
MOST_GROWTH = 20


class Scaling(unittest.TestCase):
    def test_ten_times_the_work_takes_about_ten_times_the_instructions(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            result = plumbrun(1, "valgrind", "-q", "--tool=callgrind", PROGRAMS / "scaling_work",
                              cwd=folder, timeout=280)
            self.assertEqual(result.returncode, 0, result.stderr)
            dumps = [path.read_text() for path in Path(folder).iterdir()]
        counts = {label[1]: int(re.findall(r"^totals: (\d+)", dump, re.M)[0]) for dump in dumps
                  if (label := re.search(r"Trigger: Client Request: (.*)", dump))}
        self.assertTrue(result.stdout)
        for work in result.stdout.split():
            with self.subTest(work):
                growth = counts[f"{work} many"] / counts[f"{work} few"]
                print(f"{work}: {growth:.1f}")
                self.assertLess(growth, MOST_GROWTH)


if __name__ == "__main__":
    unittest.main()
