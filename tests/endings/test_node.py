"""How processes and jobs end under plumbrun."""
import tempfile
import unittest
from pathlib import Path

from harness import LIBRARY, PLUMBRUN, PROGRAMS, SANITIZED, plumbrun, run

FIRST_CAUSE = PROGRAMS / "first_cause"
LEAKED_OPERATIONS = PROGRAMS / "leaked_operations"


class SignalHandlers(unittest.TestCase):
    def fault_inside_mpi(self, way, status):
        result = plumbrun(2, PROGRAMS / "signal_handler", way)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_queries_are_answered_and_the_interrupted_call_goes_on(self):
        self.assertEqual(self.fault_inside_mpi("query", 0).stdout, "answered\n")

    def test_an_abort_ends_the_job_with_its_code(self):
        self.assertIn("rank 0 aborted with status 7", self.fault_inside_mpi("abort", 7).stderr)

    def test_an_abort_does_not_wait_for_ever_on_a_lock_of_the_c_library(self):
        self.assertIn("MPI_Abort was called with code 7",
                      self.fault_inside_mpi("abort-beside-reader", 7).stderr)

    def test_any_other_call_ends_the_job_and_says_why(self):
        self.assertIn("MPI_Barrier was called from a signal handler",
                      self.fault_inside_mpi("barrier", 16).stderr)


class ExitHandlers(unittest.TestCase):
    def test_one_that_is_older_than_the_library_may_work_and_finalize(self):
        result = plumbrun(2, "--leaks=error", PROGRAMS / "plugin_host", PROGRAMS / "exit_plugin.so")
        self.assertEqual(result.stdout, "finalized\n" * 2, result.stderr)
        # The audit has lived on too: the info object is freed only after finalize.
        self.assertRegex(result.stderr, r"2 +info")

    def test_no_library_or_module_has_the_c_library_destroy_its_static_objects(self):
        libraries = [path for path in LIBRARY.glob("*.so*") if not path.is_symlink()]
        self.assertIn("libmpi.so.40", [path.name for path in libraries])
        for library in libraries:
            imports = run("nm", "--dynamic", "--undefined-only", library)
            self.assertEqual(imports.returncode, 0, imports.stderr)
            self.assertFalse("atexit" in imports.stdout,
                             f"{library.name} has a static or thread-local object with a "
                             "destructor, which an exit handler that calls MPI would find gone")


class LeakedOperations(unittest.TestCase):
    def check(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("MPI_Iallreduce", result.stderr)
        self.assertNotIn("bug in Plumb", result.stderr)

    def test_they_are_reported_and_reclaimed(self):
        self.check(plumbrun(3, "--leaks", LEAKED_OPERATIONS))

    def test_they_are_reported_and_reclaimed_between_jobs(self):
        self.check(plumbrun(2, "--leaks", LEAKED_OPERATIONS, "spawn"))

    @unittest.skipIf(SANITIZED, "Valgrind cannot run a sanitized program")
    def test_they_leave_no_byte_behind(self):
        result = plumbrun(2, "--valgrind", LEAKED_OPERATIONS)
        self.assertEqual(result.returncode, 0, result.stderr)


class ClosedStreams(unittest.TestCase):
    def setUp(self):
        self.file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "file"

    def test_no_descriptor_of_plumbs_takes_their_place(self):
        for when in ("before", "after"):
            result = plumbrun(2, PROGRAMS / "closed_streams", when, self.file)
            self.assertEqual((result.returncode, self.file.read_text()), (0, ""), when)

    def test_plumbrun_runs_a_job_without_any(self):
        result = run("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", PLUMBRUN, "-n", 2, "sh", "-c",
                     'cat && echo out && echo error >&2 && exec "$@"', "sh",
                     PROGRAMS / "closed_streams", "before", self.file)
        self.assertEqual((result.returncode, self.file.read_text()), (0, ""))


class FirstCause(unittest.TestCase):
    def test_a_killed_window_target_is_blamed_whatever_the_origins_error_handler(self):
        for way in ("window", "window-returning"):
            result = plumbrun(3, FIRST_CAUSE, way)
            self.assertEqual(result.returncode, 137, result.stderr)
            self.assertRegex(result.stderr, r"\Aplumbrun: rank 1 was killed by signal 9.*\n\Z")

    def test_a_death_behind_a_slow_wrapper_comes_before_a_later_abort(self):
        wrapper = ["sh", "-c", '"$@"; status=$?; sleep 0.4; exit $status', "sh"]
        result = plumbrun(2, *wrapper, FIRST_CAUSE, "abort-after")
        self.assertEqual(result.returncode, 137, result.stderr)
        self.assertIn("plumbrun: rank 1 exited with status 137", result.stderr)


class BadSettings(unittest.TestCase):
    def check_said_once(self, result, text):
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stderr.count(text), 1, result.stderr)

    def test_one_that_all_ranks_have_is_said_once(self):
        for setting in ("PLUMB_EAGER_LIMIT=much", "PLUMB_ALLREDUCE=none_such"):
            self.check_said_once(plumbrun(3, "env", setting, FIRST_CAUSE), setting)

    def test_one_that_is_given_to_a_later_program_is_said_once(self):
        setting = "PLUMB_EAGER_LIMIT=much"
        self.check_said_once(
            plumbrun(1, FIRST_CAUSE, ":", "-n", 2, "-x", setting, FIRST_CAUSE), setting)

    def test_that_the_ranks_differ_is_said_once(self):
        self.check_said_once(
            plumbrun(2, FIRST_CAUSE, ":", "-n", 1, "env", "PLUMB_LEASE=128", FIRST_CAUSE),
            "the ranks differ in PLUMB_LEASE")

    def test_one_that_rank_0_lacks_is_still_said(self):
        setting = "PLUMB_EAGER_LIMIT=much"
        self.check_said_once(
            plumbrun(1, FIRST_CAUSE, ":", "-n", 1, "env", setting, FIRST_CAUSE), setting)


if __name__ == "__main__":
    unittest.main()
