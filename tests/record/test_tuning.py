"""Tuning files, and plumb tune. Gains are checked on modelled time, which has no noise."""
import json
import re
import unittest

from harness import PLUMBRUN, plumbrun
from recordings import PROGRAM, InFolder

GOOD = """version = 1
[[rule]]
collective = "bcast"
algorithm = "knomial:3"
bytes = "16..4K"
ranks = "2.."
nodes = 1

[[rule]]
collective = "bcast"
algorithm = "chain"
"""
BAD_TABLE = 'version = 1\n[[rule]]\ncollective = "allreduce"\nalgorithm = "ring"\n'
SIMULATED = ["--simulate", 1, "--ranks", 12, "--collective", "allreduce", "--max-bytes", 64]


class Tuning(InFolder):
    def save(self, text, name="t.toml"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return {"PLUMB_TUNING": name}

    def chosen(self, env, *words):
        output = self.plumb("algorithms", "--json", *words, env=env).stdout
        return json.loads(output)["chosen"]["algorithm"]

    def test_a_file_reads_the_same_however_it_was_saved(self):
        for text in [GOOD, GOOD.replace("\n", "\r\n"), "\ufeff" + GOOD, GOOD.upper(),
                     GOOD.replace("[[rule]]", "[[rULE]]", 1).rstrip()]:
            env = self.save(text)
            self.assertEqual([self.chosen(env, "bcast", "--bytes", size) for size in (4096, 4097)],
                             ["knomial:3", "chain"])

    def test_rules_may_be_inline_tables(self):
        env = self.save('version = 1\nrule = [{collective = "bcast", algorithm = "chain"}]')
        self.assertEqual(self.chosen(env, "bcast", "--bytes", 8), "chain")

    def test_a_mistake_is_named_with_its_line(self):
        for old, new, complaint in [
                ("ranks", "rank", '6: "rank" is no key here'),
                ("chain", "chian", '11: "chian" is no algorithm for bcast; the valid ones are'),
                ("bcast", "cast", '3: "cast" is no collective'),
                ("16..4K", "4K..16", "5: bytes must be"),
                ("nodes = 1", "nodes = -1", "7: nodes must be"),
                ("nodes = 1", "nodes = 1.5", "7: nodes must be"),
                ("nodes = 1", "nodes = 4294967297", "7: nodes must be"),
                ("nodes", "Ranks", "7: ranks is given twice"),
                ('algorithm = "chain"', "", "9: the rule has no algorithm"),
                ("version = 1", "version = 2\nnew = 1", "1: the file's version is \"2\""),
                ("version = 1", "", "1: it has no `version = 1`"),
                ('"chain"', '"chain', "11: not valid TOML"),
                ("[[rule]]", "[[=", "2: not valid TOML"),
                ("nodes", "a." * 5000 + "a", "7: the line is longer"),
                ("nodes = 1", "nodes = " + ("[{" + "a." * 480 + "a=[\n") * 80 + "]}]\n" * 80,
                 "8: not valid TOML")]:
            result = self.plumb("algorithms", env=self.save(GOOD.replace(old, new, 1)), status=1)
            self.assertIn(f"t.toml:{complaint}", result.stderr)
        for contents, cause in [(GOOD.encode("utf-16"), "UTF-16"), ("#\n" * 600000, "limit")]:
            result = self.plumb("algorithms", env=self.save(contents), status=1)
            self.assertRegex(result.stderr, f"t.toml.*{cause}")

    def test_a_job_follows_the_file_and_its_ranks_must_agree(self):
        env = self.save(GOOD)
        result = plumbrun(2, "--record", "out", PROGRAM, 1, env=env, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("knomial:3", [entry.get("algorithm") for entry in self.entries("out")])
        result = plumbrun(1, PROGRAM, 1, ":", "-n", 1, "env", "PLUMB_TUNING=", PROGRAM, 1,
                          env=env, cwd=self.folder)
        self.assertIn("the ranks differ in their tuning rules", result.stderr)

    def test_tuning_recovers_from_a_bad_table_and_then_finds_nothing_more(self):
        self.plumb("tune", *SIMULATED, "-o", "better.toml", env=self.save(BAD_TABLE))
        better = {"PLUMB_TUNING": "better.toml"}
        for size in (0, 8, 50, 90):
            self.assertNotEqual(
                self.chosen(better, "allreduce", "--ranks", 12, "--nodes", 12, "--bytes", size),
                "ring")
        evidence = re.findall(r"([\d.]+) us, against ([\d.]+) us for ring",
                              (self.folder / "better.toml").read_text())
        self.assertEqual([float(new) < 0.9 * float(old) for new, old in evidence], [True] * 4)
        self.assertIn("measured 4 of 4 calls, and found a clear gain for 0",
                      self.plumb("tune", *SIMULATED, env=better).stdout)

    def test_real_ranks_measure_a_collection_s_calls(self):
        result = self.plumb("tune", self.record("out", 3, 1), "--launcher", f"'{PLUMBRUN}' -n 2",
                            "--seconds", 0.5, "-o", "t.toml")
        self.assertRegex(result.stdout, "measured [123] of 3 calls")
        self.plumb("algorithms", env={"PLUMB_TUNING": "t.toml"})

    def test_the_budget_ends_a_long_grid(self):
        result = self.plumb("tune", "-n", 2, "--seconds", 0.05)
        self.assertIn("before the time was up", result.stdout)

    def test_a_job_that_fails_leaves_the_old_file(self):
        self.save(GOOD)
        result = self.plumb("tune", "--launcher", "false", "-o", "t.toml", status=1)
        self.assertIn("exited with status 1, so t.toml is not written", result.stderr)
        self.assertEqual((self.folder / "t.toml").read_text(), GOOD)


if __name__ == "__main__":
    unittest.main()
