"""The tutorial's commands print what the tutorial shows."""
import re
import shlex
import shutil
import tempfile
import unittest

from harness import BUILD, SOURCE, run


def transcript():
    """Each command of the tutorial's console blocks, with the lines that are shown under it."""
    page = (SOURCE / "docs" / "tutorial.md").read_text()
    text = "".join(re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *lines = step.splitlines()
        yield shlex.split(command), [line for line in lines if line != "..."]


def without_times(line):
    """Of a profile's row, the columns from `calls` on. Nothing of another line that has a time."""
    row = re.search(r"\d [nmu]?s +(\d+ .* B +MPI_.*)", line)
    if row:
        return row[1]
    return "" if re.search(r"\d( [nmu]?s\b|%)", line) else line


class Tutorial(unittest.TestCase):
    def test_each_command_prints_what_is_shown(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        shutil.copy(SOURCE / "docs" / "example" / "ring.c", folder)
        statuses = []
        for (tool, *words), shown in transcript():
            if tool == "plumbcc":
                words += ["-Wall", "-Wextra", "-Werror"]
            elif not (BUILD / "lib" / "plumb" / "plumb_symbols.so").exists():
                self.skipTest("source lines need libdw")
            result = run(BUILD / "bin" / tool, *words, cwd=folder)
            statuses.append(result.returncode)
            for line in shown:
                self.assertIn(without_times(line), result.stdout + result.stderr, words)
        self.assertEqual(statuses, [0, 0, 0, 1, 1, 0], "only the two deadlocks fail")


if __name__ == "__main__":
    unittest.main()
