"""Started operations end while their rank is outside MPI, on one node."""
import tempfile
import unittest

from harness import PROGRAMS, SANITIZED, plumbrun

OUTSIDE = PROGRAMS / "outside"
VALGRIND = ("valgrind", "-q", "--leak-check=full", "--show-leak-kinds=all",
            "--errors-for-leak-kinds=all", "--error-exitcode=99")


class Node(unittest.TestCase):
    def passes(self, ranks, program, *arguments, under=(), **settings):
        with tempfile.TemporaryDirectory() as folder:
            result = plumbrun(ranks, *under, program, folder, *arguments,
                              env={f"PLUMB_{name}": value for name, value in settings.items()})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_every_kind_of_operation_ends(self):
        self.passes(2, OUTSIDE, "all")
        self.passes(5, OUTSIDE, "all")

    def test_they_end_where_the_kernel_may_not_copy(self):
        self.passes(3, OUTSIDE, "all", CROSS_PROCESS_COPY="0", RINGS="1")

    def test_they_end_in_shards_and_then_users_reductions_do_too(self):
        self.passes(3, OUTSIDE, "multiple", "all", SHARDS="2")

    def test_the_helper_starts_only_on_need_sleeps_and_takes_no_signal(self):
        self.passes(2, PROGRAMS / "helper_manners")

    def test_a_setting_turns_the_helper_off(self):
        self.passes(2, PROGRAMS / "helper_manners", "off", PROGRESS="0")

    @unittest.skipIf(SANITIZED, "Valgrind cannot run a sanitized program")
    def test_the_helper_and_the_shards_leave_nothing_behind(self):
        self.passes(2, OUTSIDE, "multiple", "allreduce", under=VALGRIND, SHARDS="2")


if __name__ == "__main__":
    unittest.main()
