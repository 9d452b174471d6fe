"""Jobs with as many ranks as a cluster node has."""
import unittest

from harness import PLUMBRUN, PROGRAMS, SANITIZED, plumbrun, run

PROGRAM = PROGRAMS / "full_node"


class FullNode(unittest.TestCase):
    def assert_passes(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)

    def under_limit(self, limit, ranks, *words):
        return run("bash", "-c", f'ulimit {limit} && exec "$@"', "bash", PLUMBRUN, "-n", ranks,
                   PROGRAM, *words)

    def test_a_rank_takes_at_most_a_megabyte(self):
        self.assert_passes(plumbrun(17, PROGRAM, "memory"))

    @unittest.skipIf(SANITIZED, "a sanitizer takes terabytes of address space")
    def test_256_ranks_take_as_little_and_fit_in_a_gigabyte_of_address_space(self):
        self.assert_passes(self.under_limit("-v 1000000", 256, "memory"))

    @unittest.skipIf(SANITIZED, "so many sanitized processes take too much memory")
    def test_512_ranks_start_under_the_usual_limit_on_open_files(self):
        self.assert_passes(self.under_limit("-Sn 1024", 512))

    @unittest.skipIf(SANITIZED, "it takes minutes unoptimised")
    def test_busy_communicators_stay_within_the_budget_of_the_areas(self):
        self.assert_passes(plumbrun(9, PROGRAM, "communicators"))

    def test_a_rank_that_is_killed_at_any_moment_ends_the_job(self):
        for seed in range(12):
            result = plumbrun(10, PROGRAM, "killed", seed)
            self.assertEqual(result.returncode, 137, result.stderr)
            self.assertIn(f"rank {seed % 10} was killed", result.stderr)


if __name__ == "__main__":
    unittest.main()
