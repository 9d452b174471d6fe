"""The audit on Python and Fortran, and on programs that were built in other ways."""
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, plumbrun, run
from mistakes import MISTAKES, STRICT, expect_reported, run_all
from places import marked

SOURCES = SOURCE / "tests" / "programs"
PYTHON = ("/usr/bin/python3", "-B")
SAMPLE = ("bad-rank", "abort", "wrong-type", "needs-buffering", "changed-buffer")


class Languages(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def must(self, *command: object) -> None:
        result = run(*command, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_fortrans_mistakes_give_their_lines(self) -> None:
        self.must("mpifort.openmpi", "-g", SOURCES / "mistakes.f90", "-o", "mistakes")
        expect_reported(self, "../programs/mistakes.f90", run_all(SAMPLE, lambda name: plumbrun(
            2, self.folder / "mistakes", name, env=MISTAKES[name].settings)))

    def test_pythons_mistakes_give_their_lines(self) -> None:
        expect_reported(self, "../programs/mistakes.py", run_all(
            (*SAMPLE, "crash", "polling"), lambda name: plumbrun(
                2, *PYTHON, SOURCES / "mistakes.py", name, env=MISTAKES[name].settings)))

    def test_an_idle_thread_leaves_a_warning_in_place_of_a_proof(self) -> None:
        script = ("import threading, time, runpy, sys\n"
                  "threading.Thread(target=time.sleep, args=[1000], daemon=True).start()\n"
                  "runpy.run_path(sys.argv.pop(1))")
        result = plumbrun(2, *PYTHON, "-c", script, SOURCES / "mistakes.py", "needs-buffering",
                          env={**STRICT, "PLUMB_CHECK_HOLD_SECONDS": "8"})
        self.assertEqual((result.returncode, result.stderr.count("depend on buffering")), (0, 1),
                         result.stderr)
        self.assertIn(marked("../programs/mistakes.py", "needs-buffering")[0], result.stderr)

    def test_pythons_leaks_hangs_and_suppressions_go_by_line(self) -> None:
        first, *others = marked("../programs/leaky.py", "leaked")
        path = self.folder / "known.supp"
        path.write_text(f"* {first.rstrip(')')}\n")
        report = plumbrun(2, "--leaks", "--leaks-suppressions", path, *PYTHON,
                          SOURCES / "leaky.py").stderr
        self.assertIn("4 leaks at finalize, in a job of 2 ranks (2 suppressed)", report)
        self.assertIn(f"      MPI_Type_vector in make_halo ({others[0]}\n"
                      "      called from <module>", report)
        self.assertIn(f"      MPI_Comm_dup in <module> ({others[1]}\n", report)
        report = plumbrun(2, "--hang-seconds", 1, *PYTHON, SOURCES / "leaky.py", "hang").stderr
        self.assertIn(f"      in <module> ({marked('../programs/leaky.py', 'hangs')[0]}\n", report)

    def test_the_pytest_plugin_fails_the_test_that_leaked(self) -> None:
        result = plumbrun(2, *PYTHON, "-m", "pytest", "--color=no", "-p", "pytest_plumb", "-p",
                          "no:cacheprovider", Path(__file__).with_name("leaky_tests.py"),
                          env={"PYTHONPATH": str(BUILD / "share/plumb/python")})
        self.assertEqual((result.returncode, result.stdout.count("1 failed, 2 passed")), (1, 2),
                         result.stdout + result.stderr)
        self.assertIn(f"MPI_Comm_dup in test_leaks ({marked('leaky_tests.py', 'leaked')[0]}\n",
                      result.stdout)

    def test_address_sanitizer_sees_a_short_buffer_at_every_size(self) -> None:
        self.must("mpicc.openmpi", "-g", "-fsanitize=address", SOURCES / "short_buffer.c",
                  "-o", "short")
        sizes = (16, 24, 32, 100, 4096, 20000, 200000, 4000000)
        # GCC 12's sanitizers crash under the wider address randomisation of recent kernels.
        fixed = ("setarch", "-R") if run("setarch", "-R", "true").returncode == 0 else ()
        for size, result in run_all(sizes, lambda size: plumbrun(
                2, *fixed, self.folder / "short", size), 2).items():
            with self.subTest(size):
                self.assertIn("AddressSanitizer: heap-buffer-overflow", result.stderr)
                self.assertRegex(result.stderr, r"in main \S*short_buffer.c:")

    def test_a_debug_file_from_another_build_is_not_believed(self) -> None:
        for flag in ("-Wl,--build-id", "-Wl,--build-id=none"):
            with self.subTest(flag):
                for name, shift in (("stale", "\n" * 50 + "int more;"), ("app", "")):
                    (self.folder / "leaky.c").write_text(shift + (SOURCES / "leaky.c").read_text())
                    self.must("mpicc.openmpi", "-g", flag, "leaky.c", "-o", name)
                    self.must("objcopy", "--only-keep-debug", name, f"{name}.debug")
                self.must("objcopy", "--strip-debug", "--add-gnu-debuglink=app.debug", "app")
                self.assertIn("(leaky.c:7)", plumbrun(1, "--leaks", self.folder / "app").stderr)
                shutil.copy(self.folder / "stale.debug", self.folder / "app.debug")
                self.assertIn("in solver_setup (app+0x",
                              plumbrun(1, "--leaks", self.folder / "app").stderr)


if __name__ == "__main__":
    unittest.main()
