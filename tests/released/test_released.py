"""What release 1689e03 stored still opens whole, and the names that it offered still exist."""
import json
import re
import tempfile
import unittest
from pathlib import Path

from harness import PLUMB, PLUMBRUN, PROGRAMS, plumbrun, run

HERE = Path(__file__).parent
LEAKY = PROGRAMS / "released_leaky"


def members(value, path=""):
    """The path of every member of a JSON value, with arrays' elements taken as one."""
    if isinstance(value, list):
        return {member for each in value for member in members(each, path + "[]")}
    if isinstance(value, dict):
        return {member for key in value for member in members(value[key], f"{path}.{key}")}
    return {path}


def names(kind):
    rows = [line.split() for line in (HERE / "names.txt").read_text().splitlines()]
    found = [row[1:] for row in rows if row[0] == kind]
    assert len(found) > 10
    return found


class Released(unittest.TestCase):
    def plumb(self, *words, **options):
        result = run(PLUMB, *words, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_a_collection_shows_the_same_entries_and_replays(self):
        def entries(text):
            return [line.split() for line in text.splitlines() if re.match(r" *[\d.]+%", line)]

        self.assertEqual(entries(self.plumb("show", HERE / "collection-1.plumb")),
                         entries((HERE / "collection-1.shown").read_text()))
        self.plumb("replay", HERE / "collection-1.plumb")

    def test_each_rule_of_a_tuning_file_decides(self):
        for collective, algorithm in [("bcast", "knomial:4"), ("allreduce", "ring")]:
            self.assertIn(f"Chosen: {algorithm}\nWhy: the tuning rule",
                          self.plumb("algorithms", collective, "--ranks", 16, "--bytes", 8192,
                                     env={"PLUMB_TUNING": str(HERE / "tuning-1.toml")}))

    def test_suppressions_silence_the_same_leaks(self):
        result = plumbrun(2, "--leaks", "--leaks-suppressions", HERE / "suppressions-1.txt", LEAKY)
        self.assertIn("1 leak at finalize, in a job of 2 ranks (8 suppressed)", result.stderr)

    def test_a_leak_report_is_read_and_a_new_one_has_all_its_members(self):
        self.assertRegex(self.plumb("leaks", HERE / "leak-report-1.json"),
                         r"(?s)7 leaks.*\(2 suppressed\).*6 communicators on ranks 0-1.*leaky.c:7")
        with tempfile.TemporaryDirectory() as folder:
            plumbrun(2, "--leaks-json", f"{folder}/new.json", "--leaks-suppressions",
                     HERE / "suppressions-1.txt", LEAKY)
            new = json.loads(Path(folder, "new.json").read_text())
        old = json.loads((HERE / "leak-report-1.json").read_text())
        self.assertEqual(members(old) - members(new), set())

    def test_algorithms_settings_and_flags_keep_their_names(self):
        tables = dict(re.findall(r"(?ms)^(\w+)\n(.*?)(?:^$|\Z)", self.plumb("algorithms")))
        for collective, algorithm in names("algorithm"):
            self.assertRegex(tables[collective], rf"(?m)^ +{algorithm}\b", collective)
        settings = set(re.findall(r"PLUMB_\w+", self.plumb("info", "--markdown")))
        self.assertEqual({name for name, in names("setting")} - settings, set())
        flags = set(re.findall(r"-+([-\w]+)", run(PLUMBRUN, "--help").stdout))
        self.assertEqual({name.lstrip("-") for name, in names("flag")} - flags, set())


if __name__ == "__main__":
    unittest.main()
