"""Fatal errors, aborts and crashes give their lines with no flag."""
import signal
import unittest

from harness import PROGRAMS, SANITIZED, plumbrun, run
from mistakes import MISTAKES, Result, expect_reported, run_all
from places import line_of, marked, place_of

FAILURES = PROGRAMS / "audit_failures"
MISTAKES_C = "../programs/mistakes.c"
# Every rank fails, which ends the wait. A sanitizer would take the signals.
SETTINGS = {"PLUMB_STACKS_MILLISECONDS": "100000",
            "ASAN_OPTIONS": "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0"}


def fail(ranks: int, way: str) -> Result:
    result: Result = plumbrun(ranks, FAILURES, way, env=SETTINGS)
    return result


def stack_at(mark: str) -> str:
    return (f"in go_wrong {place_of('failures.c', f'/* {mark} */')}\n"
            f"      called from main (line {line_of('failures.c', '/* caller */')})\n")


class Failures(unittest.TestCase):
    def test_each_everyday_mistake_gives_its_marked_lines(self) -> None:
        expect_reported(self, MISTAKES_C, run_all(MISTAKES, lambda name: plumbrun(
            2, PROGRAMS / "audit_mistakes", name, env=MISTAKES[name].settings)))

    def test_ranks_that_crash_alike_are_told_once(self) -> None:
        result = fail(3, "segv")
        self.assertEqual(result.returncode, 128 + signal.SIGSEGV)
        self.assertEqual(result.stderr.split("plumbrun:")[0],
                         "plumb: ranks 0-2: segmentation fault (SIGSEGV) at address 0x8\n      "
                         + stack_at("segv"))

    def test_each_crash_still_ends_the_process_with_its_signal(self) -> None:
        for way in ("segv", "bus", "fpe", "ill", "abrt"):
            with self.subTest(way):
                result = run(FAILURES, way, env=SETTINGS)
                name = "SIG" + way.upper()
                self.assertEqual(result.returncode, -signal.Signals[name])
                self.assertIn(f"({name})", result.stderr)
                self.assertIn(f"go_wrong {place_of('failures.c', f'/* {way} */')}", result.stderr)

    def test_an_overflowing_stack_is_shown_in_a_line(self) -> None:
        report = run(FAILURES, "overflow", env=SETTINGS).stderr
        self.assertIn(f"recurse {place_of('failures.c', '/* overflow */')}", report)
        self.assertLess(len(report), 300, report)

    def test_a_crash_in_a_callback_names_the_call_and_both_lines(self) -> None:
        self.assertIn(f"0x10, inside MPI_Reduce_local\n      in bad_op "
                      f"{place_of('failures.c', '/* in an op */')}\n      called from go_wrong "
                      f"(line {line_of('failures.c', '/* calls the op */')})", fail(1, "op").stderr)

    def test_the_applications_own_handler_comes_first(self) -> None:
        result = run(FAILURES, "handled", env=SETTINGS)
        self.assertEqual((result.returncode, result.stdout, result.stderr),
                         (42, "own handler\n", ""))

    def test_finalize_gives_the_signals_back(self) -> None:
        self.assertEqual(run(FAILURES, "dispositions").returncode, 0)

    def test_different_messages_from_one_line_share_one_stack(self) -> None:
        report = fail(6, "own-rank").stderr
        self.assertEqual((report.count("MPI_Send: dest is 10"), report.count("likewise"),
                          report.count(stack_at("own rank"))), (3, 1, 1), report)

    def test_ranks_that_fail_at_different_lines_are_told_apart(self) -> None:
        result = fail(4, "two-places")
        self.assertEqual(result.returncode, 5)
        for ranks, mark in (("0,2", "even"), ("1,3", "odd")):
            self.assertIn(f"plumb: ranks {ranks}: MPI_Abort was called with code 5\n      "
                          + stack_at(mark), result.stderr)

    def test_errors_before_init_and_in_calls_without_the_lock_have_lines(self) -> None:
        self.assertIn(f"in main {place_of('failures.c', '/* early */')}",
                      run(FAILURES, "early").stderr)
        self.assertIn(stack_at("no lock"), fail(1, "no-lock").stderr)

    if not SANITIZED:  # A sanitizer's program runs under neither.
        def test_gdb_runs_the_ranks_that_are_named(self) -> None:
            result = plumbrun(2, "--gdb", 1, PROGRAMS / "audit_mistakes", "crash")
            self.assertEqual(result.returncode, 139, result.stderr)
            self.assertRegex(result.stdout, r"#0 .* main .*" + marked(MISTAKES_C, "crash")[0][:-1])
            self.assertEqual(plumbrun(2, "--gdb", "0-1", FAILURES, "nothing").returncode, 0)
            self.assertIn("--gdb names rank 2, but", plumbrun(2, "--gdb", 2, FAILURES).stderr)

        def test_valgrind_does_not_bury_a_crash(self) -> None:
            result = plumbrun(2, "--valgrind", PROGRAMS / "audit_mistakes", "crash")
            self.assertEqual(result.returncode, 139, result.stderr)
            self.assertIn(f"      in main ({marked(MISTAKES_C, 'crash')[0]}", result.stderr)
            self.assertIn("Invalid write of size 4", result.stderr)
            self.assertLess(result.stderr.count("\n"), 30, result.stderr)

    def test_stacks_can_be_turned_off(self) -> None:
        self.assertEqual(run(FAILURES, "two-places", env={"PLUMB_STACKS": "0"}).stderr,
                         "plumb: rank 0: MPI_Abort was called with code 5\n")


if __name__ == "__main__":
    unittest.main()
