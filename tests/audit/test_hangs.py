"""Hang reports. The jobs mostly sleep, so they all run at once."""
import os
import subprocess
import unittest

from harness import PLUMBRUN, PROGRAMS
from places import place_of

MISBEHAVE = "../programs/misbehave.c"
DEADLOCK = "plumb: deadlock: every rank waits, and no message is on its way\n"
SLOW = "plumb: a wait has lasted 1 second; the job goes on\n"


class Hangs(unittest.TestCase):
    jobs: dict[str, "subprocess.Popen[str]"] = {}

    @classmethod
    def setUpClass(cls) -> None:
        for way in ("deadlock", "wrong-tag", "requests", "slow", "late-thread", "all-threads",
                    "helper-thread"):
            program = PROGRAMS / ("audit_misbehave" if way == "deadlock" else "audit_hangs")
            job = subprocess.Popen([PLUMBRUN, "-n", "3", "--hang-seconds", "1", program, way],
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True)
            cls.jobs[way] = cls.enterClassContext(job)
            cls.addClassCleanup(job.terminate)

    def deadlock_of(self, way: str) -> tuple[str, str]:
        """The report, and stdout. On a busy machine a report of a slow rank may come first."""
        output, errors = self.jobs[way].communicate(timeout=120)
        self.assertEqual((self.jobs[way].returncode, errors.count(DEADLOCK)), (1, 1), errors)
        self.assertNotIn("aborted", errors, "the rank that reports is not to blame")
        return errors.split(DEADLOCK)[1], output

    def slow_report_of(self, way: str) -> str:
        """Lets the job go on once it has reported, and expects it to end well."""
        job = self.jobs[way]
        assert job.stderr and job.stdin
        self.assertEqual(job.stderr.readline(), SLOW)
        job.stdin.close()
        report: str = job.stderr.read()
        self.assertEqual(job.wait(timeout=120), 0, report)
        return report

    def test_a_deadlock_is_shown_with_both_lines(self) -> None:
        report, _ = self.deadlock_of("deadlock")
        self.assertIn("  rank 1 waits in MPI_Recv on MPI_COMM_WORLD for a message from rank 0, "
                      f"tag 42\n      in main {place_of(MISBEHAVE, 'MPI_Recv')}\n"
                      "  ranks 0,2 wait in MPI_Allreduce on MPI_COMM_WORLD\n"
                      f"      in main {place_of(MISBEHAVE, 'MPI_Allreduce')}\n", report)

    def test_equal_ranks_are_merged_and_unmatched_messages_shown(self) -> None:
        report, output = self.deadlock_of("wrong-tag")
        self.assertIn("  ranks 0-2 wait in MPI_Recv on MPI_COMM_WORLD for a message from ranks "
                      "0-2, tag 42\n      rank 0 from 2; rank 1 from 0; rank 2 from 1\n"
                      f"      in main {place_of('hangs.c', '/* wrong tag */')}\n"
                      "  3 unreceived messages on ranks 0-2 (12 bytes): from ranks 0-2, tag 41, "
                      "on MPI_COMM_WORLD\n", report)
        self.assertEqual(output.count("got this far"), 3)

    def test_only_unfinished_requests_are_listed(self) -> None:
        report, _ = self.deadlock_of("requests")
        self.assertIn("rank 1 waits in MPI_Waitall on MPI_COMM_WORLD for 1 receive and 1 send with "
                      "ranks 0,2, tags 4-5\n      rank 1 from 2 to 0\n", report)
        self.assertIn("ranks 0,2 wait in MPI_Finalize", report)

    def test_a_slow_rank_is_only_reported_even_if_it_is_rank_0(self) -> None:
        report = self.slow_report_of("slow")
        self.assertIn("in MPI_Barrier on MPI_COMM_WORLD\n"
                      f"      in main {place_of('hangs.c', '/* slow */')}\n", report)
        self.assertRegex(report, r"ranks? 0\S* (is|are) not waiting in MPI\n")

    def test_a_thread_outside_mpi_is_no_deadlock(self) -> None:
        self.assertRegex(self.slow_report_of("late-thread"),
                         r"ranks? 0\S* (ha\w+ threads outside MPI|\w+ not waiting)")

    if "thread" not in os.environ["SANITIZE"]:  # ThreadSanitizer has a thread of its own.
        def test_plumbs_own_thread_does_not_prevent_the_proof(self) -> None:
            self.assertIn("ranks 0-2 wait in MPI_Wait", self.deadlock_of("helper-thread")[0])

        def test_it_is_a_deadlock_when_every_thread_waits(self) -> None:
            report, _ = self.deadlock_of("all-threads")
            self.assertIn("ranks 0-2 wait in MPI_Ssend on MPI_COMM_WORLD to send to ranks", report)
            self.assertIn("for a message from any rank, tag 9\n"
                          f"      in receive_in_vain {place_of('hangs.c', '/* thread */')}", report)


if __name__ == "__main__":
    unittest.main()
