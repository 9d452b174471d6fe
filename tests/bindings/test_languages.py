"""Fortran and C++ programs that were built against Open MPI or MPICH run on Plumb."""
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAMS, plumbrun

VALGRIND = ("valgrind", "-q", "--leak-check=full", "--show-leak-kinds=all",
            "--errors-for-leak-kinds=all", "--error-exitcode=99")


class Languages:
    def assert_passes(self, ranks, *command):
        with tempfile.TemporaryDirectory() as folder:
            result = plumbrun(ranks, *command, cwd=folder)
        self.assertEqual((result.returncode, result.stdout), (0, "passed\n"), result.stderr)

    def test_a_program_that_includes_mpif_h_runs(self):
        self.assert_passes(3, self.programs / "fortran_header")

    def test_a_program_that_uses_mpi_runs(self):
        self.assert_passes(3, self.programs / "fortran_module")

    def test_a_program_that_uses_mpi_f08_runs(self):
        self.assert_passes(3, self.programs / "fortran_f08")

    def test_fortran_passes_arguments_to_the_programs_that_it_spawns(self):
        self.assert_passes(1, self.programs / "fortran_spawn")

    def test_a_program_that_uses_the_cxx_bindings_runs(self):
        self.assert_passes(3, self.programs / "cxx_bindings")

    def test_the_callbacks_of_both_languages_leave_nothing_behind(self):
        self.assert_passes(1, *VALGRIND, self.programs / "fortran_module")
        self.assert_passes(1, *VALGRIND, self.programs / "cxx_bindings")

    def test_the_leak_report_names_fortran_lines(self):
        lines = Path(__file__).with_name("leaky.f90").read_text().splitlines()
        leaks = [number for number, line in enumerate(lines, 1) if line.endswith("! leak")]
        report = plumbrun(1, self.programs / "fortran_leaky", env={"PLUMB_LEAKS": "report"}).stderr
        self.assertEqual(len(leaks), 2)
        for number in leaks:
            self.assertIn(f"leaky.f90:{number}", report)


class OpenMpi(Languages, unittest.TestCase):
    programs = PROGRAMS / "openmpi"


class Mpich(Languages, unittest.TestCase):
    programs = PROGRAMS / "mpich"

    def test_mpi_f08_takes_array_sections_and_large_counts(self):
        self.assert_passes(3, self.programs / "fortran_f08_mpich")

    def test_mpif_h_and_array_sections_leave_nothing_behind(self):
        self.assert_passes(1, *VALGRIND, self.programs / "fortran_header")
        self.assert_passes(1, *VALGRIND, self.programs / "fortran_f08_mpich")


if __name__ == "__main__":
    unittest.main()
