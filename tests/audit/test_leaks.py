"""The leak report, on real jobs."""
import json
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAMS, SANITIZED, plumbrun, run
from places import line_of, place_of

LEAKS = PROGRAMS / "audit_leaks"
LEAKY = PROGRAMS / "audit_leaky"
LEAKY_REPORT = """\
plumb: 17 leaks at finalize, in a job of 4 ranks
  12 communicators on ranks 0-3 (3 each)
      MPI_Comm_dup in solver_setup (leaky.c:7)
      called from main (line 18)
  4 datatypes on ranks 0-3 (1 each)
      MPI_Type_vector in main (leaky.c:19)
  1 group on rank 1
      MPI_Comm_group in main (leaky.c:20)
"""
KINDS = ("communicator", "group", "datatype", "op", "request", "message", "info", "keyval",
         "error handler", "file", "window", "memory block")


class LeakReport(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_leaky_shows_its_three_lines_and_nothing_else(self) -> None:
        result = plumbrun(4, "--leaks", LEAKY)
        self.assertEqual((result.returncode, result.stderr), (0, LEAKY_REPORT))

    def test_nothing_is_said_unless_asked(self) -> None:
        self.assertEqual(plumbrun(2, LEAKY).stderr, "")

    def test_without_debug_information_it_gives_module_and_offset(self) -> None:
        report = plumbrun(2, "--leaks", PROGRAMS / "audit_leaky_stripped").stderr
        self.assertRegex(report, r"6 communicators on ranks 0-1 \(3 each\)\n"
                                 r" +MPI_Comm_dup in audit_leaky_stripped\+0x[0-9a-f]+\n")

    def test_error_mode_fails_a_leaky_job_after_it_has_run_to_its_end(self) -> None:
        strict = {"PLUMB_LEAKS": "error"}
        for result in (plumbrun(2, LEAKS, "got-again", env=strict),
                       run(LEAKS, "got-again", env=strict)):
            self.assertEqual(result.returncode, 1)
            self.assertIn("finalized", result.stdout)
            self.assertIn("MPI_Comm_get_errhandler in handler_got_again "
                          + place_of("leaks.c", "/* got again */"), result.stderr)

    def test_a_handle_freed_by_a_self_callback_is_no_leak(self) -> None:
        result = plumbrun(2, "--leaks=error", LEAKS, "self-callback")
        self.assertEqual((result.returncode, result.stderr), (0, "plumb: no leaks on 2 ranks\n"))

    def test_every_kind_is_reported_and_names_stay_text(self) -> None:
        path = self.folder / "leaks.json"
        result = plumbrun(2, LEAKS, "every-kind", self.folder / "data",
                          env={"PLUMB_LEAKS_JSON": str(path)})
        self.assertEqual(result.returncode, 0, result.stderr)
        report = json.loads(path.read_bytes())
        groups = {group["kind"]: group for group in report["groups"]}
        self.assertEqual((report["version"], report["leaked"]), (1, 2 * len(KINDS) + 1))
        for kind in KINDS:
            self.assertIn(place_of("leaks.c", f"/* {kind} */"), result.stderr)
            self.assertEqual(groups[kind]["stack"][0]["line"], line_of("leaks.c", f"/* {kind} */"))
            self.assertEqual(groups[kind]["ranks"]["text"], "0-1")
        self.assertEqual(groups["memory block"]["bytes"], 200)
        self.assertEqual(groups["communicator"]["names"], ['say "hi"\\\n\033[2J\\xffé'])
        self.assertIn('named "say "hi"\\\\x0a\\x1b[2J\\xffé"', result.stderr)
        self.assertIn("1 unreceived message on rank 1 (4 bytes): from rank 0, tag 7, "
                      "on MPI_COMM_WORLD\n", result.stderr)
        self.assertNotIn("bug in Plumb", result.stderr)

    def test_callers_of_one_wrapper_are_told_apart(self) -> None:
        report = plumbrun(2, "--leaks", LEAKS, "wrapper").stderr
        inner = place_of("leaks.c", "/* shared line */")
        for count, comment in ((50, "/* often */"), (5, "/* seldom */")):
            self.assertIn(f"  {count} info objects on rank 1\n"
                          f"      MPI_Info_create in make_info {inner}\n"
                          f"      called from shared_wrapper (line {line_of('leaks.c', comment)})",
                          report)

    def test_growth_is_announced_once_for_the_whole_job(self) -> None:
        for threshold, warnings in ((20, 1), (56, 0)):
            report = plumbrun(3, "--leaks", LEAKS, "wrapper",
                              env={"PLUMB_LEAKS_GROWTH": str(threshold)}).stderr
            self.assertEqual(report.count("plumb: growth"), warnings, report)
            self.assertEqual(report.count(f"more than {threshold} info objects from one"), warnings)

    def test_a_library_is_found_wherever_it_was_loaded(self) -> None:
        report = plumbrun(3, "--leaks", LEAKS, "library", PROGRAMS / "libaudit_helper.so").stderr
        inner = place_of("helper.c", "/* in library */")
        self.assertIn("  3 datatypes on ranks 0-2 (1 each)\n"
                      f"      MPI_Type_contiguous in helper_setup {inner}\n"
                      f"      called from in_unloaded_library {place_of('leaks.c', 'calls lib')}",
                      report)

    def test_a_json_path_that_cannot_be_written_still_leaves_the_report(self) -> None:
        for path, cause in ((self.folder / "no" / "leaks.json", "No such file or directory"),
                            (self.folder, "Is a directory")):
            result = plumbrun(4, "--leaks", LEAKY, env={"PLUMB_LEAKS_JSON": str(path)})
            self.assertEqual(result.stderr, f"{LEAKY_REPORT}plumb: cannot write the leak report to "
                                            f"{path} (PLUMB_LEAKS_JSON): {cause}\n")

    def test_suppressed_leaks_are_counted_and_do_not_fail_the_job(self) -> None:
        path = self.folder / "known.supp"
        path.write_bytes(b"\xef\xbb\xbfversion 1\r\n\r\ncommunicator solver_*\r\n* leaky.c:19\r\n")
        settings = {"PLUMB_LEAKS": "error", "PLUMB_LEAKS_SUPPRESSIONS": str(path)}
        result = plumbrun(1, LEAKY, env=settings)
        self.assertEqual((result.returncode, result.stderr),
                         (0, "plumb: no leaks on 1 rank (4 suppressed)\n"))
        self.assertIn("plumb: 1 leak at finalize, in a job of 2 ranks (8 suppressed)\n  1 group",
                      plumbrun(2, LEAKY, env=settings).stderr)

    def test_a_bad_suppression_file_stops_the_job_at_its_start(self) -> None:
        path = self.folder / "known.supp"
        settings = {"PLUMB_LEAKS_SUPPRESSIONS": str(path)}
        self.assertIn(f"suppression file: cannot read {path}: No such file",
                      plumbrun(2, "--leaks", LEAKY, env=settings).stderr)
        path.write_text("\nwindw setup\n")
        result = plumbrun(2, "--leaks", LEAKY, env=settings)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(f'{path}, line 2: "windw" is no kind of leak; did you mean "window"?',
                      result.stderr)

    def test_a_session_that_is_never_finalized_is_reported_at_exit(self) -> None:
        report = run(LEAKS, "open-session", env={"PLUMB_LEAKS": "report"}).stderr
        self.assertIn("1 session on rank 0\n      MPI_Session_init in "
                      f"open_session {place_of('leaks.c', '/* session */')}", report)

    def test_a_lone_program_that_never_finalizes_fails_the_check(self) -> None:
        for level, status in (("report", 0), ("error", 1)):
            result = run(LEAKS, "no-finalize",
                         env={"PLUMB_LEAKS": level, "ASAN_OPTIONS": "detect_leaks=0"})
            self.assertEqual((result.returncode, result.stderr),
                             (status, "plumb: no leak report: rank 0 exits without finalizing\n"))

    def test_a_job_that_never_starts_mpi_is_said_to_be_unchecked(self) -> None:
        self.assertEqual(plumbrun(2, "--leaks=error", "true").stderr,
                         "plumbrun: no rank started MPI on Plumb, "
                         "so --leaks=error has checked nothing\n")

    def test_a_control_variable_written_before_init_takes_effect(self) -> None:
        result = run(LEAKS, "tool")
        self.assertEqual((result.returncode, result.stderr), (0, "plumb: no leaks on 1 rank\n"))

    if not SANITIZED:  # Valgrind cannot run a sanitized program.
        def test_the_audit_leaves_nothing_for_valgrind(self) -> None:
            result = plumbrun(1, "--leaks", "--check", "--hang-seconds", 100, "--valgrind", LEAKY)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn("leaky.c:7", result.stderr)
            self.assertIn("in use at exit: 0 bytes", result.stderr)


if __name__ == "__main__":
    unittest.main()
