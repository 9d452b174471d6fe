"""Jobs whose ranks are in namespaces of their own, on few processors, or under limits."""
import os
import tempfile
import unittest

from harness import LIBRARY, PLUMBRUN, PROGRAMS, SANITIZED, run
from jobs import PROBE

LAUNCHERS = [[PLUMBRUN]]
# PMIx leaks, which a sanitizer would report.
if (LIBRARY / "plumb_pmix.so").exists() and not SANITIZED:
    LAUNCHERS.append(["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe",
                      "-x", f"LD_LIBRARY_PATH={LIBRARY}"])


def share_memory(*prefix):
    with tempfile.TemporaryDirectory() as folder:
        # The setting makes the audit share its board too.
        return run(*prefix, PROGRAMS / "shares_memory", f"{folder}/file",
                   env={"PLUMB_HANG_SECONDS": "100"})


class Namespaces(unittest.TestCase):
    def check(self, *flags):
        if run("unshare", *flags, "true").returncode != 0:
            self.skipTest("such namespaces cannot be made here")
        for launcher in LAUNCHERS:
            with self.subTest(launcher=launcher[0]):
                before = set(os.listdir("/dev/shm"))
                result = share_memory(*launcher, "-n", 3, "unshare", *flags)
                self.assertEqual(result.returncode, 0, result.stderr)
                left = set(os.listdir("/dev/shm")) - before
                self.assertEqual([name for name in left if "plumb" in name], [])

    def test_ranks_share_memory_from_pid_namespaces(self):
        self.check("--pid", "--fork", "--mount-proc")

    def test_ranks_share_memory_from_user_namespaces(self):
        self.check("--user", "--map-root-user")

    def test_ranks_share_memory_with_a_dev_shm_each(self):
        self.check("--mount", "sh", "-c", 'mount -t tmpfs none /dev/shm && exec "$@"', "sh")


PROCESSORS = sorted(os.sched_getaffinity(0))[:2]


@unittest.skipIf(len(PROCESSORS) < 2, "it takes two processors")
class Placement(unittest.TestCase):
    def assert_found(self, processors, expected):
        """Under every launcher, with each rank confined to one of two caches."""
        script = 'list=($0); exec taskset -c ${list[$OMPI_COMM_WORLD_RANK]} "$@"'
        for launcher in LAUNCHERS:
            result = run(*launcher, "-n", len(processors), "--bind-to", "none",
                         "bash", "-c", script, " ".join(str(PROCESSORS[one]) for one in processors),
                         "env", f"HWLOC_SYNTHETIC=l3:{PROCESSORS[1] + 1} pu:1", PROBE, "placement")
            self.assertEqual(result.stdout, f"{expected}\n" * len(processors), result.stderr)

    def test_ranks_find_that_they_are_confined_to_one_processor(self):
        self.assert_found([0, 0], "shared=true domains=1")

    def test_ranks_find_their_domains(self):
        self.assert_found([0, 1, 0], "shared=true domains=2")


class FileSizeLimit(unittest.TestCase):
    def under(self, kibibytes):
        return share_memory("bash", "-c", f'ulimit -f {kibibytes} && exec "$@"', "bash",
                            PLUMBRUN, "-n", 3)

    def test_a_job_runs_with_more_shared_memory_than_a_file_may_hold(self):
        result = self.under(1000)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_limit_that_leaves_no_room_is_named(self):
        result = self.under(1)
        self.assertIn("`ulimit -f` is 1 KiB", result.stderr)
        self.assertLess(result.returncode, 128)


if __name__ == "__main__":
    unittest.main()
