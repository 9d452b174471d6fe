"""plumb status, on jobs that were started with no flag."""
import os
import shutil
import subprocess
import tempfile
import time
import unittest

from harness import PLUMB, PLUMBRUN, PROGRAMS, plumbrun, run
from places import marked, place_of


class Status(unittest.TestCase):
    def start(self, ranks: int, *command: object) -> "subprocess.Popen[str]":
        job = self.enterContext(subprocess.Popen(
            [str(word) for word in (PLUMBRUN, "-n", ranks, *command)], stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(job.terminate)
        return job

    def status_with(self, job: "subprocess.Popen[str]", *texts: str) -> str:
        """Asks until the job has got that far."""
        deadline = time.monotonic() + 100
        while True:
            result = run(PLUMB, "status", job.pid)
            report: str = result.stdout
            if all(text in report for text in texts):
                return report
            self.assertLess(time.monotonic(), deadline, report + result.stderr)

    def test_waiting_ranks_are_merged_with_what_they_wait_for(self) -> None:
        report = self.status_with(
            self.start(3, PROGRAMS / "audit_hangs", "wrong-tag"),
            "  ranks 0-2 wait in MPI_Recv on MPI_COMM_WORLD for a message from ranks 0-2, tag 42\n"
            "      rank 0 from 2; rank 1 from 0; rank 2 from 1\n"
            f"      in main {place_of('hangs.c', '/* wrong tag */')}\n"
            "  3 unreceived messages on ranks 0-2 (12 bytes): from ranks 0-2, tag 41")
        self.assertRegex(report,
                         r"\Aplumb: a job of 3 ranks, "
                         r"whose rank 0 is process \d+ \(audit_hangs\)\n")

    def test_a_rank_that_polls_says_for_what(self) -> None:
        self.status_with(self.start(2, PROGRAMS / "audit_mistakes", "polling"),
                         "ranks 0-1 poll in MPI_Test on MPI_COMM_WORLD for a message from",
                         *marked("../programs/mistakes.c", "polling"))

    def test_a_rank_outside_mpi_shows_its_stack_and_is_not_disturbed(self) -> None:
        job = self.start(3, PROGRAMS / "audit_hangs", "slow")
        report = self.status_with(job, "ranks 1-2 wait in MPI_Barrier", "rank 0 is outside MPI")
        # Some systems let no process trace another.
        if "no stack can be read" not in report:
            self.assertRegex(report, r"rank 0 is outside MPI\n.*\n?.*hangs\.c:\d+")
        self.assertIsNone(job.poll())
        self.assertEqual((job.communicate(timeout=120)[1], job.returncode), ("", 0))

    def test_a_timeout_shows_the_status_before_it_ends_the_job(self) -> None:
        # A busy machine may need longer to get that far.
        for seconds in (1, 4, 16):
            result = plumbrun(2, "--timeout", seconds, PROGRAMS / "audit_hangs", "wrong-tag")
            if "ranks 0-1 wait in MPI_Recv" in result.stderr:
                break
        self.assertEqual(result.returncode, 110)
        self.assertIn(f"      in main {place_of('hangs.c', '/* wrong tag */')}\n", result.stderr)

    def test_a_process_that_is_no_job_is_named(self) -> None:
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
            result = run(PLUMB, "status", other.pid)
        self.assertEqual((result.returncode, result.stderr), (
            1, f"plumb: no rank of yours is running MPI in process {other.pid} or below it\n"))
        self.assertIn("there is no process", run(PLUMB, "status", 2**31 - 1).stderr)

    @unittest.skipUnless(os.geteuid() == 0, "it takes root to be another user")
    def test_another_user_gets_no_answer(self) -> None:
        job = self.start(2, PROGRAMS / "audit_hangs", "wrong-tag")
        self.status_with(job, "wait in MPI_Recv")
        folder = self.enterContext(tempfile.TemporaryDirectory())
        os.chmod(folder, 0o755)
        result = subprocess.run([shutil.copy(PLUMB, folder), "status", str(job.pid)], user=65534,
                                group=65534, capture_output=True, text=True, timeout=120,
                                cwd=folder, env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("no rank of yours", result.stderr)


if __name__ == "__main__":
    unittest.main()
