"""plumbrun --record, and plumb collect, merge and show."""
import itertools
import signal
import struct
import unittest

from harness import PLUMBRUN, SANITIZED, plumbrun
from recordings import PROGRAM, InFolder

OPERATIONS = ["MPI_Comm_idup", "allreduce", "bcast", "ibarrier"]


class Recording(InFolder):
    def test_a_collection_grows_with_neither_rounds_nor_ranks(self):
        short, long = self.record("short", 2, 1), self.record("a/long", 5, 40)
        self.assertEqual(self.counts(short), [(name, 1) for name in OPERATIONS])
        self.assertEqual(self.counts(long), [(name, 40) for name in OPERATIONS])
        self.assertLess(long.stat().st_size, 300)
        self.assertNotIn(struct.pack("d", float.fromhex("0x1.504c554d42p0")), long.read_bytes())

    def test_entries_say_what_was_called_and_what_served_it(self):
        result = plumbrun(3, "--record", "out", PROGRAM, 2, cwd=self.folder,
                          env={"PLUMB_BCAST": "knomial:3"})
        self.assertEqual(result.returncode, 0, result.stderr)
        found = {entry["operation"]: entry for entry in self.entries("out")}
        self.assertEqual(found["allreduce"]["details"], "max of 8 B, in place")
        self.assertEqual((found["allreduce"]["bytes"], found["allreduce"]["ranks"]), (24, 3))
        self.assertEqual(found["MPI_Comm_idup"]["details"], "from 3, barrier, freed")
        self.assertTrue(all(entry["nanoseconds"] > 0 for entry in found.values()))
        self.assertRegex(self.plumb("show", "out").stdout,
                         r"% .* 2  bcast +3 +32 B  knomial:3 +root 1, with gaps\n")

    def test_the_leak_report_still_works_and_a_leak_is_a_life_cycle_too(self):
        result = plumbrun(2, "--leaks", "--record", "out", PROGRAM, 1, "every", cwd=self.folder)
        self.assertIn("MPI_Comm_create_group", result.stderr)
        self.assertNotIn("MPI_Comm_idup", result.stderr)
        held = [entry["operation"] for entry in self.entries("out") if "never" in entry["details"]]
        self.assertEqual(held, ["MPI_Comm_create_group"])

    def test_a_folder_that_cannot_be_made_stops_the_job_at_its_start(self):
        (self.folder / "file").touch()
        result = plumbrun(2, "--record", "file/out", PROGRAM, 1, cwd=self.folder)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("PLUMB_RECORD=file/out: Not a directory", result.stderr)

    @unittest.skipIf(SANITIZED, "Valgrind cannot run a sanitized program")
    def test_recording_and_tuning_leave_no_byte_behind(self):
        (self.folder / "t.toml").write_text("version = 1\n")
        result = plumbrun(2, "--record", "out", "valgrind", "-q", "--leak-check=full",
                          "--errors-for-leak-kinds=all", "--show-leak-kinds=all",
                          "--error-exitcode=99", PROGRAM, 1, "every", cwd=self.folder,
                          env={"PLUMB_TUNING": "t.toml"}, timeout=280)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_merging_sums_equal_entries_in_any_order(self):
        parts = [self.record("a", 2, 1), self.record("b", 2, 2), self.record("c", 3, 4)]
        outputs = set()
        for order in itertools.permutations(parts):
            self.plumb("merge", "-o", "all", *order)
            outputs.add((self.folder / "all").read_bytes())
        self.assertEqual(len(outputs), 1)
        self.assertEqual(self.counts("all"), list(itertools.product(OPERATIONS, [3, 4])))


class Collecting(InFolder):
    def job(self, rounds):
        return f"'{PLUMBRUN}' -n 2 '{PROGRAM}' {rounds}"

    def test_failing_commands_lose_nothing_of_the_others(self):
        lines = ["\ufeff# jobs", self.job(1), "exit 3", "", f"{self.job(2)}; false", "true"]
        (self.folder / "list").write_bytes("\r\n".join(lines).encode())
        result = self.plumb("collect", "list", "-o", "out", status=1)
        self.assertIn("`exit 3` exited with status 3", result.stderr)
        self.assertIn("`true` recorded nothing", result.stderr)
        self.assertEqual(self.counts("out"), [(name, 3) for name in OPERATIONS])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["list", "out"])

    def test_a_command_past_its_time_is_ended(self):
        result = self.plumb("collect", "-", "-o", "out", "--timeout", 0.05, stdin="sleep 600",
                            status=1)
        self.assertIn("was ended after 0.05 s", result.stderr)

    def test_an_interrupt_keeps_the_finished_jobs_and_leaves_no_folder(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_IGN:
                continue  # plumb would inherit that
            commands = (f'{self.job(1)}; touch "$PLUMB_RECORD/half.tmp"; kill -{number:d} $PPID;'
                        " exec sleep 600\ntouch later")
            self.plumb("collect", "-", "-o", "out", stdin=commands, status=-number)
            self.assertEqual([path.name for path in self.folder.iterdir()], ["out"])
            self.assertEqual(self.counts("out"), [(name, 1) for name in OPERATIONS])
            (self.folder / "out").unlink()

    def test_partitions_run_each_command_once(self):
        commands = "\n".join(self.job(rounds) for rounds in (1, 2, 4))
        for part, rounds in [(1, 5), (2, 2)]:
            self.plumb("collect", "-", "-o", "out", "--partition", f"{part}/2", stdin=commands)
            self.assertEqual(self.counts("out"), [(name, rounds) for name in OPERATIONS])


if __name__ == "__main__":
    unittest.main()
