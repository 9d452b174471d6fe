"""Jobs under srun, and under plumbrun inside an allocation, on a private Slurm of two nodes."""
import subprocess
import sys
import unittest

from cluster import ACROSS_HOSTS, ENVIRONMENT, HERE, SKIPPED, enter_cluster, has_slurm
from harness import BUILD, PLUMBRUN, PROGRAMS, run

Result = subprocess.CompletedProcess[str]
SHOW_PLACE = ["sh", "-c", "echo $OMPI_COMM_WORLD_RANK $(hostname) $OMPI_COMM_WORLD_LOCAL_RANK"
                          " $OMPI_COMM_WORLD_LOCAL_SIZE $A"]


def allocated(request: str, *words: object) -> Result:
    result: Result = run("salloc", "-Q", *request.split(), PLUMBRUN, *words,
                         env={"ASAN_OPTIONS": "detect_leaks=0"})
    return result


class Slurm(unittest.TestCase):
    def assert_on_plumb(self, result: Result, ranks: int) -> None:
        self.assertEqual((result.returncode, result.stdout.count("on Plumb")), (0, ranks),
                         result.stdout + result.stderr)

    def assert_lines(self, result: Result, *lines: str) -> None:
        self.assertEqual(sorted(result.stdout.splitlines()), list(lines), result.stderr)

    def test_srun_starts_a_job_through_pmix_and_through_pmi2(self) -> None:
        for interface, name in (("pmix", "PMIx"), ("pmi2", "PMI-2")):
            result = run("srun", f"--mpi={interface}", "-n", 4, "-m", "cyclic", ACROSS_HOSTS,
                         "talk", 2, env={**ENVIRONMENT, "PLUMB_VERBOSE": "1"})
            self.assert_on_plumb(result, 4)
            self.assertIn(f"srun, through {name}", result.stderr)

    def test_plumbrun_fills_the_allocation_even_with_a_program_that_has_an_rpath(self) -> None:
        result = allocated("-n 4", "--verbose", PROGRAMS / "openmpi" / "with_rpath", 4)
        self.assert_on_plumb(result, 4)
        self.assertIn("4 ranks on 2 hosts: node1:2 node2:2", result.stderr)

    def test_plumbruns_flags_hold_under_srun(self) -> None:
        result = allocated("-n 4", "-l", "--map-by", "node", "-n", 1, "-env", "A", "x", *SHOW_PLACE,
                           ":", "-n", 2, *SHOW_PLACE)
        self.assert_lines(result, "[0] 0 node1 0 2 x", "[1] 1 node2 0 1", "[2] 2 node1 1 2")
        self.assert_lines(allocated("-n 4", "-ppn", 1, *SHOW_PLACE), "0 node1 0 1", "1 node2 0 1")

    def test_each_program_learns_its_number(self) -> None:
        probe = [BUILD / "tests" / "bootstrap_probe", "identity"]
        result = allocated("-n 4", "-n", 1, *probe, ":", "-n", 4, *probe)
        self.assertEqual(result.stdout.count("size=5 application=1"), 4, result.stderr)

    def test_one_node_that_is_not_the_login_node_is_reached(self) -> None:
        self.assert_lines(allocated("-n 1 -w node2", "hostname"), "node2")

    def test_a_failing_rank_ends_the_job(self) -> None:
        result = allocated("-N 2", PROGRAMS / "openmpi" / "misbehave", "killed")
        self.assertGreater(result.returncode, 128)
        self.assertIn("task 1: Killed", result.stderr)

    def test_a_rank_that_skips_finalize_ends_the_job(self) -> None:
        result = allocated("-n 2 -w node2", PROGRAMS / "openmpi" / "misbehave", "no-finalize")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("rank 1 exited without calling MPI_Finalize", result.stderr)

    def test_a_flag_that_srun_lacks_takes_the_job_to_mpirun(self) -> None:
        result = allocated("-n 4", "--map-by", "ppr:1:node", "--rank-by", "node", "hostname")
        self.assert_lines(result, "node1", "node2")


if __name__ == "__main__":
    if not has_slurm():
        print("Skipped, since it needs root and Slurm")
        sys.exit(SKIPPED)
    enter_cluster("2,2", HERE / "slurm-cluster")
    unittest.main()
