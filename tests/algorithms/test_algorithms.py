"""`plumb algorithms`, and what a job does with overrides."""
import json
import re
import unittest

from harness import PLUMB, PROGRAMS, SOURCE, plumbrun, run


def report(*words, env=None):
    result = run(PLUMB, "algorithms", "--json", *words, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def names(tables, collective):
    lists = tables["collectives"][collective]
    return {entry["name"] for entry in lists["always_works"] + lists["must_query"]}


class Tables(unittest.TestCase):
    def test_every_collective_has_an_algorithm_that_always_works(self):
        tables = report("--ranks", 262144, "--nodes", 4096)
        self.assertEqual(tables["shape"]["most_per_node"], 64)
        self.assertEqual(len(tables["collectives"]), 17)
        for lists in tables["collectives"].values():
            self.assertTrue(lists["always_works"])

    def test_a_table_holds_only_what_fits_its_shape(self):
        together = names(report("--ranks", 8), "allgather")
        apart = names(report("--ranks", 6, "--nodes", 2), "allgather")
        self.assertEqual(together - apart,
                         {"area", "flat", "pipelined", "direct", "recursive_doubling"})
        self.assertEqual(apart - together, {"two_level"})

    def test_a_choice_is_explained(self):
        call = ("allreduce", "--ranks", 6, "--bytes", 100)
        ring = {"PLUMB_ALLREDUCE": "ring"}
        chosen = report(*call, env=ring)["chosen"]
        self.assertEqual(chosen["algorithm"], "ring")
        self.assertIn("override", chosen["reason"])
        text = run(PLUMB, "algorithms", *call, "--noncommutative", env=ring).stdout
        self.assertIn("Chosen: flat", text)
        self.assertIn("ring (override) needs a commutative op", text)

    def test_bad_arguments_are_named(self):
        for words, cause in (
                (["alreduce"], "allreduce"), (["--ranks", 2, "--nodes", 3], "--nodes"),
                (["--ranks", 0], "--ranks"), (["--bytes", 8], "collective")):
            result = run(PLUMB, "algorithms", *words)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)

    def test_the_manual_lists_every_algorithm(self):
        rows = [line for line in (SOURCE / "docs" / "algorithms.md").read_text().splitlines()
                if line.startswith("| ")]
        for shape in (["--domains", 2], ["--nodes", 2]):
            tables = report("--ranks", 8, *shape)
            for collective in tables["collectives"]:
                row = next(row for row in rows
                           if collective in re.findall(r"\w+", row.split("|")[1]))
                self.assertLessEqual(names(tables, collective), set(re.findall(r"`(\w+)", row)))


class StartUp(unittest.TestCase):
    program = PROGRAMS / "many_small_collectives"

    def test_an_unknown_name_stops_the_job_and_lists_the_valid_ones(self):
        result = plumbrun(2, self.program, env={"PLUMB_ALLREDUCE": "rign"})
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "PLUMB_ALLREDUCE=rign.*recursive_doubling.*ring")

    def test_ranks_whose_overrides_differ_are_told(self):
        result = plumbrun(1, self.program, ":", "-n", 1, "env", "PLUMB_BCAST=chain", self.program)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("differ in PLUMB_BCAST", result.stderr)


if __name__ == "__main__":
    unittest.main()
