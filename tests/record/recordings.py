"""What the tests of collections share."""
import json
import tempfile
import unittest
from pathlib import Path

from harness import PLUMB, PROGRAMS, SOURCE, plumbrun, run

PROGRAM = PROGRAMS / "recorded_calls"
WORKLOADS = SOURCE / "tests" / "record" / "workloads.plumb"


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def plumb(self, *words, status=0, program=PLUMB, **options):
        result = run(program, *words, cwd=self.folder, **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def record(self, name, ranks, *arguments):
        """Runs the program, and returns the one file that it leaves."""
        result = plumbrun(ranks, "--record", name, PROGRAM, *arguments, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        (path,) = (self.folder / name).iterdir()
        return path

    def entries(self, path):
        return json.loads(self.plumb("show", "--json", path).stdout)["entries"]

    def counts(self, path):
        return sorted((entry["operation"], entry["count"]) for entry in self.entries(path))
