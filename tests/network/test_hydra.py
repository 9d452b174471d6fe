"""Jobs under MPICH's mpiexec, which speaks both versions of PMI, on pretend hosts."""
import os
import shutil
import subprocess
import sys
import unittest

from cluster import ACROSS_HOSTS, ENVIRONMENT, SKIPPED, enter_cluster
from harness import PROGRAMS, SANITIZED, run

HYDRA = os.environ.get("HYDRA", "mpiexec.hydra")
Result = subprocess.CompletedProcess[str]


def hydra(hosts: str, ranks: int, *command: object, **settings: object) -> Result:
    variables = {f"PLUMB_{name}": str(value) for name, value in settings.items()}
    result: Result = run(HYDRA, "-hosts", hosts, "-n", ranks, *command,
                         env={**ENVIRONMENT, **variables})
    return result


class Hydra(unittest.TestCase):
    def assert_on_plumb(self, result: Result, ranks: int) -> None:
        self.assertEqual((result.returncode, result.stdout.count("on Plumb")), (0, ranks),
                         result.stdout + result.stderr)

    def test_ranks_that_go_round_uneven_hosts_talk_in_either_version(self) -> None:
        for version in (1, 2):
            result = hydra("node1:2,node2:1", 4, ACROSS_HOSTS, "talk", 3, PMI_VERSION=version,
                           VERBOSE=1)
            self.assert_on_plumb(result, 4)
            self.assertIn(f"Hydra, through PMI-{version}", result.stderr)
            self.assertIn("4 ranks on 2 hosts: node1:3 node2:1", result.stderr)

    def test_names_are_published_and_a_child_is_spawned(self) -> None:
        self.assert_on_plumb(hydra("node1,node2", 2, ACROSS_HOSTS, "dynamic"), 3)

    def test_an_abort_ends_the_job_with_its_code(self) -> None:
        result = hydra("node1", 2, PROGRAMS / "openmpi" / "misbehave", "abort")
        self.assertEqual(result.returncode, 7, result.stderr)

    @unittest.skipIf(SANITIZED, "Valgrind cannot run a sanitized program")
    def test_a_job_on_one_node_leaves_no_byte_with_no_suppression(self) -> None:
        result = hydra("node1", 2, "valgrind", PROGRAMS / "packaged_which_library", 2)
        self.assert_on_plumb(result, 2)
        self.assertEqual(result.stderr.count("in use at exit: 0 bytes in 0 blocks"), 2)
        self.assertEqual(result.stderr.count("0 errors from 0 contexts (suppressed: 0"), 2)


if __name__ == "__main__":
    if not shutil.which(HYDRA):
        print(f"Skipped, since there is no {HYDRA} (Debian: mpich)")
        sys.exit(SKIPPED)
    enter_cluster("2,2")
    unittest.main()
