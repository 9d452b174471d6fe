"""However a job ends, plumbrun says why and leaves nothing."""
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from harness import PLUMBRUN, plumbrun, run
from jobs import OPENMPI, PROBE, alive, running, status_field, survivors

MISBEHAVE = OPENMPI / "misbehave"
# A rank whose MPI process is a grandchild, beside a process that has left the session.
WRAPPED = ["sh", "-c", f"setsid sleep 300 & echo $! $$; '{PROBE}' hold; true"]


def processes_of(job, lines):
    words = " ".join(job.stdout.readline() for _ in range(lines)).split()
    return [int(word) for word in words if word.isdigit()]


class FailingRanks(unittest.TestCase):
    def check(self, result, status, text):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(f"plumbrun: {text}", result.stderr)

    def test_a_killed_rank_ends_the_job(self):
        self.check(plumbrun(3, MISBEHAVE, "killed"), 137, "rank 1 was killed by signal 9")

    def test_an_abort_gives_its_own_code(self):
        self.check(plumbrun(3, MISBEHAVE, "abort"), 7, "rank 1 aborted with status 7")

    def test_an_abort_code_whose_low_byte_is_zero_still_fails(self):
        self.check(plumbrun(1, PROBE, "abort", 256), 1, "rank 0 aborted")

    def test_an_exit_without_finalize_fails(self):
        self.check(plumbrun(3, MISBEHAVE, "no-finalize"), 1,
                   "rank 1 exited without calling MPI_Finalize")

    def test_a_wrapper_cannot_hide_a_fault(self):
        wrapper = ["sh", "-c", '"$@"; exec sleep 300', "sh", MISBEHAVE]
        self.check(plumbrun(2, *wrapper, "no-finalize"), 1, "rank 1 ended without calling")
        self.check(plumbrun(2, *wrapper, "abort"), 7, "rank 1 aborted")

    def test_ranks_do_not_wait_for_one_that_never_calls_init(self):
        self.check(plumbrun(1, MISBEHAVE, ":", "-n", 1, "true"), 1,
                   "rank 1 exited without calling MPI_Init")

    def test_a_failing_command_ends_ranks_that_ignore_termination(self):
        result = plumbrun(1, "sh", "-c", "trap '' TERM; exec sleep 300", ":", "-n", 1,
                          "sh", "-c", "exit 3")
        self.check(result, 3, "rank 1 exited with status 3")

    def test_a_failure_after_finalize_lets_the_other_ranks_finish(self):
        script = f"'{MISBEHAVE}'; [ $PLUMB_RANK = 1 ] || exit 5; sleep 0.4; echo report"
        result = plumbrun(2, "sh", "-c", script)
        self.check(result, 5, "rank 0 exited with status 5")
        self.assertEqual(result.stdout, "report\n")

    def test_a_timeout_ends_a_deadlock(self):
        self.check(plumbrun(2, "--timeout", 1, MISBEHAVE, "deadlock"), 110, "the job has run for")


class Signals(unittest.TestCase):
    def test_user_signals_and_termination_reach_the_ranks(self):
        script = ("trap 'echo usr1' USR1; trap 'echo term; exit' TERM; echo ready;"
                  " while :; do sleep 300 & wait; done")
        with running("-n", 1, "sh", "-c", script) as job:
            self.assertEqual(job.stdout.readline(), "ready\n")
            job.send_signal(signal.SIGUSR1)
            self.assertEqual(job.stdout.readline(), "usr1\n")
            job.terminate()
            self.assertEqual((job.stdout.read(), job.wait(120)), ("term\n", 143))

    def test_killing_plumbrun_leaves_no_process_and_no_file(self):
        with running("-n", 2, *WRAPPED) as job:
            processes = processes_of(job, 4)
            self.assertEqual([alive(process) for process in processes], [True] * 6)
            maps = "".join(Path(f"/proc/{process}/maps").read_text() for process in processes)
            self.assertEqual(maps.count("/memfd:plumb-arena (deleted)"), 2)
            self.assertNotIn("/dev/shm", maps)
            job.kill()
            self.assertEqual(survivors(processes), [])

    def test_killing_the_supervisor_leaves_no_process(self):
        with running("-n", 1, *WRAPPED) as job:
            processes = processes_of(job, 2)
            os.kill(int(status_field(processes[1], "PPid")), signal.SIGKILL)
            self.assertEqual((job.wait(120), survivors(processes)), (137, []))

    def test_killing_both_still_ends_an_mpi_process_under_a_wrapper(self):
        with running("-n", 1, "sh", "-c", f"echo $PPID; '{PROBE}' hold; true") as job:
            supervisor, member = processes_of(job, 2)
            job.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, job.pid, os.WSTOPPED)
            os.kill(supervisor, signal.SIGKILL)
            job.kill()
            self.assertEqual(survivors([member]), [])

    def test_what_a_rank_leaves_running_is_ended(self):
        result = plumbrun(1, "sh", "-c", "sleep 300 & echo $!")
        self.assertEqual((result.returncode, alive(int(result.stdout))), (0, False))

    def test_what_a_rank_detaches_outlives_only_a_job_that_ends_well(self):
        for helper, status in [("setsid sleep 300", 0), ("sleep 300 >/dev/null 2>&1", 0),
                               ("setsid sleep 300", 3)]:
            with self.subTest(helper=helper, status=status):
                result = plumbrun(1, "sh", "-c", f"{helper} & echo $!; exit {status}")
                survived = alive(int(result.stdout))
                if survived:
                    os.kill(int(result.stdout), signal.SIGKILL)
                self.assertEqual((result.returncode, survived), (status, status == 0))

    def test_a_child_that_plumbrun_inherits_from_the_shell_is_spared(self):
        # The reader starts to copy only once plumbrun has closed its output.
        result = run("bash", "-c", 'exec "$0" -n 1 echo kept > >(text=$(cat); echo "$text")',
                     PLUMBRUN)
        self.assertEqual((result.returncode, result.stdout), (0, "kept\n"))


# Says what a job's control socket and memory let the user who runs it do.
VISITOR = """
import os, socket, sys
channel = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
channel.connect("\\0" + sys.argv[2])
try:
    channel.send(b"lookup\\0name\\0")
    print(channel.recv(99) != b"")
except ConnectionError:
    print(False)
print(any(os.access(f"/proc/{sys.argv[1]}/{name}", os.R_OK) for name in ("mem", "fd", "map_files")))
"""


@unittest.skipUnless(os.geteuid() == 0, "only root can act as a second user")
class OtherUsers(unittest.TestCase):
    def test_another_user_reaches_neither_the_launcher_nor_the_memory(self):
        with running("-n", 1, PROBE, "hold") as job:
            command = [sys.executable, "-c", VISITOR, *job.stdout.readline().split()]
            for user, allowed in [(0, b"True"), (65534, b"False")]:
                try:
                    answers = subprocess.check_output(command, user=user, cwd="/", timeout=120)
                except PermissionError:
                    self.skipTest("this Python is closed to other users")
                self.assertEqual(answers.split(), [allowed] * 2)


if __name__ == "__main__":
    unittest.main()
