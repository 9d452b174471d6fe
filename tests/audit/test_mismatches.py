"""The check that ranks agree on each collective."""
import unittest

from harness import PROGRAMS, plumbrun
from places import place_of

MISBEHAVE = "../programs/misbehave.c"


class Mismatches(unittest.TestCase):
    def assert_diagnosed(self, way: str, *phrases: str, program: str = "mismatches") -> None:
        result = plumbrun(3, "--check", PROGRAMS / f"audit_{program}", way)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(result.stderr.count("plumb: mismatch"), 1, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def test_calls_that_differ_only_as_the_standard_allows_pass(self) -> None:
        result = plumbrun(3, "--check", "--leaks", PROGRAMS / "audit_mismatches", "agree")
        self.assertEqual((result.returncode, result.stderr), (0, "plumb: no leaks on 3 ranks\n"))

    def test_different_collectives_are_shown_with_both_lines(self) -> None:
        self.assert_diagnosed(
            "mismatch",
            "plumb: mismatch on MPI_COMM_WORLD: ranks disagree on which collective comes next\n"
            "  ranks 0,2 call MPI_Allreduce: MPI_SUM, 1 x MPI_INT\n"
            f"      in main {place_of(MISBEHAVE, 'MPI_Allreduce')}\n"
            "  rank 1 calls MPI_Bcast: root 0, 1 x MPI_INT\n"
            f"      in main {place_of(MISBEHAVE, 'MPI_Bcast')}\n", program="misbehave")

    def test_a_root_on_a_communicator_without_rank_0(self) -> None:
        self.assert_diagnosed("root", 'communicator "side": ranks disagree on the root',
                              "rank 1 calls MPI_Bcast: root 0", "rank 2 calls MPI_Bcast: root 1",
                              place_of("mismatches.c", "/* root */"))

    def test_an_intercommunicator_with_no_root(self) -> None:
        self.assert_diagnosed("no-root", "on the root", "ranks 1-2 call MPI_Bcast: root MPI_PROC")

    def test_an_op(self) -> None:
        self.assert_diagnosed("op", "on the op", "rank 2 calls MPI_Allreduce: MPI_MAX")

    def test_types_of_one_size(self) -> None:
        self.assert_diagnosed("type", "on the type signature", "1 x MPI_FLOAT", "1 x MPI_INT")

    def test_a_nonblocking_call_is_diagnosed_before_it_truncates(self) -> None:
        self.assert_diagnosed("nonblocking", "rank 2 calls MPI_Ibcast: root 0, 1 x MPI_INT",
                              place_of("mismatches.c", "/* nonblocking */"))

    def test_one_block_of_many_names_its_two_ranks(self) -> None:
        self.assert_diagnosed("block", "rank 2 calls MPI_Alltoallv: sending 2 x MPI_INT to rank 1",
                              "rank 1 calls MPI_Alltoallv: receiving 1 x MPI_INT from rank 2")

    def test_a_constructor_and_finalize_are_collectives_too(self) -> None:
        self.assert_diagnosed("constructor", "rank 2 calls MPI_Comm_dup\n", "0-1 call MPI_Barrier")
        self.assert_diagnosed("finalize", "rank 2 calls MPI_Barrier\n", "0-1 call MPI_Finalize\n")


if __name__ == "__main__":
    unittest.main()
