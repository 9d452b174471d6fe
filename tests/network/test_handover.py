"""plumbrun hands jobs to mpirun, and the module puts other launchers' jobs on Plumb."""
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from cluster import ENVIRONMENT, enter_cluster
from harness import BUILD, PLUMBRUN, PROGRAMS, SANITIZED, run

WITH_RPATH = PROGRAMS / "openmpi" / "with_rpath"
MPIRUN = os.environ.get("PLUMB_MPIRUN", "mpirun.openmpi")
# Evaluates a module file as the `module` command does, and prints the variables that it sets.
LOAD_MODULE = """
proc module-whatis args {}
proc setenv {name value} { set ::env($name) $value; puts "$name=$value" }
proc prepend-path {name value} {
    setenv $name [expr {[info exists ::env($name)] ? "$value:$::env($name)" : $value}]
}
set ModulesCurrentModulefile $env(MODULE)
source $env(SOURCE_DIR)/configure-tools/install/modulefile
"""


def module_variables() -> dict[str, str]:
    place = BUILD / "share" / "plumb" / "modulefiles" / "plumb" / "version"
    lines = run("tclsh", stdin=LOAD_MODULE, env={"MODULE": str(place)}).stdout.splitlines()
    return {"ASAN_OPTIONS": "detect_leaks=0", **dict(line.split("=", 1) for line in lines)}


class Handover(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def hosts(self, *words: object, **variables: str) -> list[str]:
        result = run(PLUMBRUN, "-l", *words, "hostname", env=variables, cwd=self.folder)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return [line.split()[1] for line in sorted(result.stdout.splitlines())]

    def test_the_allocations_of_pbs_and_lsf_are_used(self) -> None:
        (self.folder / "nodes").write_text("node1\nnode1\nnode2\n")
        self.assertEqual(self.hosts(PBS_NODEFILE="nodes"), ["node1", "node1", "node2"])
        self.assertEqual(self.hosts("-ppn", 1, LSB_MCPU_HOSTS="node1 2 node2 2 "),
                         ["node1", "node2"])

    def test_hydras_host_file_and_a_rank_file_saved_on_windows_reach_mpirun(self) -> None:
        (self.folder / "hosts").write_bytes(b"\xef\xbb\xbfnode1:1\r\nnode2:2 # big\r\n")
        (self.folder / "ranks").write_bytes(b"RANK 1=node1 slot=0\r\nrank 0 = node2 slot=0\r\n")
        self.assertEqual(self.hosts("-f", "hosts"), ["node1", "node2", "node2"])
        self.assertEqual(self.hosts("-f", "hosts", "-n", 2, "--map-by", "rankfile:file=ranks"),
                         ["node2", "node1"])

    def test_each_rank_on_each_host_gets_its_file(self) -> None:
        result = run(PLUMBRUN, "-hosts", "node1,node2", "--output", "dir=logs:nocopy", "hostname",
                     cwd=self.folder)
        self.assertEqual((result.returncode, result.stdout), (0, ""), result.stderr)
        self.assertEqual((self.folder / "logs/1/rank.1/stdout").read_text(), "node2\n")

    def test_with_the_module_mpirun_is_plumbs_and_overrides_an_rpath(self) -> None:
        result = run("mpirun", "--host", "node1,node2", WITH_RPATH, 2, env=module_variables())
        self.assertEqual((result.returncode, result.stdout), (0, "on Plumb\n" * 2), result.stderr)

    def test_with_the_module_an_rpath_is_overridden_under_another_launcher(self) -> None:
        result = run(MPIRUN, "--host", "node1:2", WITH_RPATH, 2, env=module_variables())
        self.assertEqual((result.returncode, result.stdout), (0, "on Plumb\n" * 2), result.stderr)

    @unittest.skipIf(SANITIZED, "Open MPI's library is not under test")
    def test_with_the_module_a_rank_that_gets_open_mpi_fails(self) -> None:
        result = run("env", "-u", "LD_AUDIT", "-u", "LD_LIBRARY_PATH", MPIRUN, "-n", 1,
                     PROGRAMS / "openmpi" / "init_finalize", env=module_variables())
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(run(MPIRUN, "-n", 1, PROGRAMS / "openmpi" / "init_finalize").returncode, 0)

    def test_ranks_end_when_mpirun_is_killed(self) -> None:
        # Each rank holds the pipe open for as long as it lives. Rank 1 waits outside MPI.
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        script = 'exec "$0" shell "echo >&9; exec sleep 300 9>&-" 9>"$1"'
        words = [MPIRUN, "--host", "node1:2", "-x", "LD_LIBRARY_PATH", "sh", "-c", script,
                 str(PROGRAMS / "across_hosts"), str(pipe)]
        with subprocess.Popen(words, env={**os.environ, **ENVIRONMENT}) as job, \
                pipe.open() as ranks:
            self.assertEqual(ranks.readline(), "\n")
            job.send_signal(signal.SIGKILL)
            self.assertEqual(ranks.read(), "")


if __name__ == "__main__":
    enter_cluster("2,2")
    unittest.main()
