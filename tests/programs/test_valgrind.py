"""Programs built for Open MPI leave nothing behind on Plumb, with no suppression file."""
import re
import tempfile
import unittest

from harness import PROGRAMS, plumbrun

FOLDER = PROGRAMS / "openmpi"
VALGRIND = ["valgrind", "--leak-check=full", "--show-leak-kinds=all", "--default-suppressions=no",
            "--read-inline-info=no"]


class LeakCheck(unittest.TestCase):
    def check_clean(self, program, ranks):
        with tempfile.TemporaryDirectory() as folder:
            result = plumbrun(ranks, *VALGRIND, FOLDER / program, cwd=folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        for label, clean in [("in use at exit", "0 bytes in 0 blocks"),
                             ("ERROR SUMMARY", "0 errors from 0 contexts")]:
            found = re.findall(label + r": (\S+ \w+ \w+ \S+ \w+)", result.stderr)
            self.assertEqual(found, [clean] * ranks, result.stderr)

    def check_clean_at_each_size(self, program):
        for ranks in (1, 2, 4):
            with self.subTest(ranks=ranks):
                self.check_clean(program, ranks)


class InitFinalize(LeakCheck):
    def test_the_predefined_communicators_leave_nothing(self):
        self.check_clean_at_each_size("init_finalize")


class DupFree(LeakCheck):
    def test_a_communicator_freed_just_before_finalize_leaves_nothing(self):
        self.check_clean_at_each_size("dup_free")


class FileOpenClose(LeakCheck):
    def test_a_closed_file_leaves_nothing(self):
        self.check_clean_at_each_size("file_open_close")


class Checker(LeakCheck):
    def test_a_planted_leak_fails_the_check(self):
        with self.assertRaisesRegex(AssertionError, "24 bytes in 1 blocks"):
            self.check_clean("planted_leak", 1)

    def test_the_valgrind_flag_reports_a_finding_that_ranks_share_once(self):
        result = plumbrun(3, "--valgrind", FOLDER / "planted_leak")
        self.assertEqual(result.returncode, 99)
        self.assertEqual(result.stderr.count("are definitely lost"), 2, result.stderr)
        self.assertIn("ranks 0-2:\n  24 bytes in 1 blocks are definitely lost\n", result.stderr)
        self.assertIn("rank 1:\n  7 bytes in 1 blocks are definitely lost\n", result.stderr)
        self.assertIn("(planted_leak.c:11)", result.stderr)
        self.assertIn("ranks 0,2: in use at exit: 24 bytes in 1 blocks", result.stderr)

    def test_a_clean_program_with_an_rpath_gives_one_line(self):
        result = plumbrun(2, "--valgrind", FOLDER / "with_rpath", 2)
        self.assertEqual((result.returncode, result.stdout), (0, "on Plumb\n" * 2), result.stderr)
        self.assertEqual(result.stderr, "valgrind: ranks 0-1: in use at exit: 0 bytes in 0 blocks;"
                                        " ERROR SUMMARY: 0 errors\n")


if __name__ == "__main__":
    unittest.main()
