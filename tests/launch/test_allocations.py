"""Which launcher gets a job inside an allocation, and with what. The launchers only echo."""
import os
import socket
import tempfile
import unittest
from pathlib import Path

from harness import LIBRARY, PLUMBRUN, run

SLURM = {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "3", "SLURM_JOB_NODELIST": "n[1-3]",
         "SLURM_TASKS_PER_NODE": "4(x2),3", "SLURM_JOB_CPUS_PER_NODE": "8(x3)"}


class Allocations(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("srun", "mpirun.openmpi", "mpirun"):
            (self.folder / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
            (self.folder / name).chmod(0o755)

    def start(self, flags, variables):
        path = f"{LIBRARY / 'bin'}:{self.folder}:{os.environ['PATH']}"
        return run(PLUMBRUN, *flags.split(), "echo", "here", env={"PATH": path, **variables})

    def test_srun_gets_the_counts(self):
        for flags, more, wanted in [
                ("", {}, "--ntasks=11 --nodes=3 --dist"),
                ("-n 2", {}, "--ntasks=2 --nodes=2 --dist"),
                ("-n 12", {}, "--overcommit"),
                ("-n 3 -ppn 2", {}, "--ntasks=3 --nodes=2 --ntasks-per-node=2 --dist"),
                ("", {"SLURM_CPUS_PER_TASK": "2"}, "--cpus-per-task=2"),
                ("--bind-to socket", {}, "--cpu-bind=sockets"),
                ("", {"SLURM_STEP_ID": "0", "SLURM_PTY_PORT": "1"}, "--ntasks=24 .*--overlap")]:
            self.assertRegex(self.start(flags, {**SLURM, **more}).stdout,
                             f"^srun .*{wanted}.* echo here\n$")

    def test_the_sites_choice_of_interface_stands(self):
        self.assertIn("--mpi=pmi2", self.start("", SLURM).stdout)
        self.assertNotIn("--mpi", self.start("", {**SLURM, "SLURM_MPI_TYPE": "pmix"}).stdout)

    def test_a_job_stays_here_when_that_is_what_was_given_or_asked(self):
        alone = {**SLURM, "SLURM_JOB_NUM_NODES": "1", "SLURM_TASKS_PER_NODE": "3",
                 "SLURM_JOB_NODELIST": socket.gethostname()}
        for flags, variables in [("", alone), ("-n 3", {**SLURM, "SLURM_STEP_ID": "0"}),
                                 ("-n 3", {**SLURM, "PLUMB_LAUNCHER": "local"}),
                                 ("", {"LSB_MCPU_HOSTS": "localhost 3"})]:
            self.assertEqual(self.start(flags, variables).stdout, "here\n" * 3)

    def test_mpirun_gets_every_spelling_as_it_knows_it(self):
        result = self.start("-ppn 2 -hosts a,b -genv A 1 --bind-to package --display map", {})
        self.assertRegex(result.stdout, "^mpirun.openmpi .* --map-by ppr:2:node --host a,b"
                                        " --bind-to socket --display-map .*-x A=1 ")

    def test_plumbs_own_mpirun_is_passed_over(self):
        result = self.start("--host a", {"PLUMB_MPIRUN": "mpirun"})
        self.assertRegex(result.stdout, "^mpirun --allow")

    def test_an_allocation_that_cannot_be_read_is_an_error(self):
        for variables, text in [({**SLURM, "SLURM_TASKS_PER_NODE": "4(x",
                                  "SLURM_JOB_CPUS_PER_NODE": ""}, "SLURM_TASKS_PER_NODE='4(x'"),
                                ({"LSB_MCPU_HOSTS": "a 2 b"}, "LSB_MCPU_HOSTS='a 2 b'"),
                                ({"PBS_NODEFILE": "/no/such"}, "/no/such")]:
            result = self.start("-n 2", variables)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(text, result.stderr)


if __name__ == "__main__":
    unittest.main()
