"""plumb replay: its partitions, and the faults that it must catch."""
import json
import shlex
import unittest

from harness import BUILD
from recordings import WORKLOADS, InFolder

PLANTED = BUILD / "tests" / "plumb_planted"


class Replay(InFolder):
    def planted(self, fault, *words, status=1):
        return self.plumb(*words, program=PLANTED, env={"PLANTED": fault}, status=status).stdout

    def test_every_kind_of_call_replays_in_every_mode(self):
        path = self.record("out", 3, 2, "every")
        self.assertEqual(sum(entry["first_group"] != 0 for entry in self.entries(path)), 15)
        self.assertRegex(self.plumb("replay", path).stdout, r"Replayed \d{3} cases .*: 0 failed")

    def test_partitions_are_disjoint_complete_and_balanced(self):
        def listed(partition):
            return self.plumb("replay", WORKLOADS, "--list", "--mode", "algorithms", "--max-bytes",
                              20000, "--partition", partition).stdout.splitlines()

        parts = [listed(f"{part}/3") for part in (1, 2, 3)]
        whole = listed("1/1")
        self.assertEqual(sorted(sum(parts, [])), sorted(set(whole)))
        total = sum(int(line.split()[0]) for line in whole)
        for count, lines in [*((3, part) for part in parts), (97, listed("97/97"))]:
            cost = sum(int(line.split()[0]) for line in lines)
            self.assertAlmostEqual(cost * count / total, 1, delta=0.09)

    def test_a_wrong_byte_from_a_rarely_chosen_algorithm_is_caught_and_reproduced(self):
        self.assertNotIn(("allreduce", "ring"), {(entry["operation"], entry.get("algorithm"))
                                                 for entry in self.entries(WORKLOADS)})
        output = self.planted("wrong", "replay", WORKLOADS, "--max-failures", 1,
                              "--max-bytes", 256, "--partition", "2/7")
        failure, cause, command = output.splitlines()[:3]
        self.assertRegex(failure, r"^FAILED \w+ \(i?allreduce of .* with ring$")
        self.assertIn("on rank 2 of 4", cause)
        program, *words = shlex.split(command)
        self.assertEqual(program, str(PLANTED.resolve()))
        self.assertEqual(self.planted("wrong", *words).splitlines()[:2], [failure, cause])
        self.assertIn("Replayed 1 case of", self.planted("none", *words, status=0))

    def test_crashes_hangs_and_leaks_are_pinned_on_their_case(self):
        path = self.record("out", 4, 0, "every")
        for fault, mode, cause in [
                ("crash", "algorithms", "killed by signal 9"), ("crash", "processes", "worker"),
                ("leak", "algorithms", "1 operation"), ("leak", "processes", "1 operation")]:
            output = self.planted(fault, "replay", path, "--mode", mode, "--algorithm", "bruck")
            self.assertRegex(output, rf"\AFAILED .*\(alltoall of .* with bruck\n.*{cause}")
            self.assertIn(": 1 failed", output)
        entry = output.split()[1]
        self.assertIn("did not end within 0.2 s",
                      self.planted("hang", "replay", path, "--entry", entry, "--mode", "processes",
                                   "--algorithm", "bruck", "--timeout", 0.2))

    def test_merge_can_drop_what_does_not_replay(self):
        output = self.planted("wrong", "merge", "--only-clean", "-o", "clean",
                              self.record("out", 4, 1), status=0)
        self.assertRegex(output, r"Dropped \w+ \(allreduce of 24 B.* with ring\n")
        kept = json.loads(self.plumb("show", "--json", "clean").stdout)
        self.assertEqual((len(kept["entries"]), kept["omitted"]), (3, 1))

    def test_a_filter_that_matches_nothing_is_an_error(self):
        result = self.plumb("replay", self.record("out", 2, 1), "--mode", "tiny", status=1)
        self.assertRegex(result.stderr, "--mode tiny matches no case.* tiny-rings")


if __name__ == "__main__":
    unittest.main()
