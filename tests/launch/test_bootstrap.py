"""How a process finds its job, and what it can ask of the launcher."""
import sys
import unittest

from harness import PLUMBRUN, plumbrun, run
from jobs import PROBE


def identities(result):
    lines = sorted(line for line in result.stdout.splitlines() if line.startswith("rank="))
    return [dict(word.split("=") for word in line.split()) for line in lines]


def column(result, name):
    return [identity[name] for identity in identities(result)]


class Joining(unittest.TestCase):
    def test_a_program_without_a_launcher_is_a_job_of_one(self):
        self.assertEqual(column(run(PROBE, "identity"), "size"), ["1"])

    def test_a_foreign_launcher_is_refused(self):
        for variable in ("PMI_SIZE", "SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"):
            result = run(PROBE, "identity", env={variable: "4"})
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"{variable}=4", result.stderr)
            self.assertEqual(run(PROBE, "identity", env={variable: "1"}).returncode, 0)

    def test_a_launcher_that_has_gone_is_an_error(self):
        address = plumbrun(1, "printenv", "PLUMB_CONTROL").stdout.strip()
        self.assertIn("cannot reach plumbrun",
                      run(PROBE, "identity", env={"PLUMB_CONTROL": address}).stderr)

    def test_a_rank_that_does_not_exist_is_an_error(self):
        self.assertIn("no running rank 5",
                      plumbrun(1, "env", "PLUMB_RANK=5", PROBE, "identity").stderr)

    def test_programs_of_one_job_know_their_numbers(self):
        result = plumbrun(1, PROBE, "identity", ":", "-n", 2, PROBE, "identity")
        self.assertEqual(column(result, "application"), ["0", "1", "1"])
        self.assertEqual(len(set(column(result, "job"))), 1)

    def test_a_wrapper_may_close_descriptors_and_run_one_program_after_another(self):
        script = "import subprocess, sys\nfor _ in 1, 2: subprocess.check_call(sys.argv[1:])"
        result = plumbrun(2, sys.executable, "-c", script, PROBE, "identity")
        self.assertEqual(column(result, "size"), ["2"] * 4)
        jobs = column(result, "job")
        self.assertEqual((jobs[:2], len(set(jobs))), (jobs[2:], 2))

    def test_a_program_that_a_rank_runs_is_a_job_of_its_own(self):
        self.assertEqual(column(plumbrun(2, PROBE, "run", f"'{PROBE}' identity"), "size"),
                         ["1", "1"])

    def test_a_rank_can_set_the_status_of_the_job(self):
        result = plumbrun(2, PROBE, "status", 9)
        self.assertEqual((result.returncode, result.stderr), (9, ""))


class RequestsUnderPlumbrun(unittest.TestCase):
    launcher = [PLUMBRUN, "-n", "1"]

    def probe(self, *words, **options):
        return run(*self.launcher, PROBE, *words, **options)

    def test_names_are_published_once_and_withdrawn(self):
        self.assertEqual(self.probe("names").stdout, "false true false true true false first\n")

    def test_spawned_ranks_get_the_port_the_folder_and_the_variables(self):
        result = self.probe("spawn", 3, "/usr", "sh", "-c", f"echo $A $PWD; '{PROBE}' identity")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(column(result, "port"), ["the-port"] * 3)
        self.assertEqual(result.stdout.count("b /usr\n"), 3)
        self.assertIn("spawned\n", result.stdout)

    def test_a_failed_spawn_is_the_callers_error_alone(self):
        one_dies = f"[ $PLUMB_RANK = 0 ] && exec '{PROBE}' hold; kill -9 $$"
        for words, text in [
                ([2, "", "no-such-program"], "no such program"),
                ([2, "/no/such", "true"], "cannot enter /no/such"),
                ([1, "", "true"], "exited with status 0 before MPI_Init"),
                ([2, "", "sh", "-c", one_dies], "rank 1 was killed by signal 9"),
                ([5000, "", "true"], "too many")]:
            with self.subTest(text):
                result = self.probe("spawn", *words)
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                self.assertRegex(result.stdout, "refused: .*" + text)


class RequestsOfASingleton(RequestsUnderPlumbrun):
    launcher = []


class SpawnedJobs(unittest.TestCase):
    def test_a_child_that_never_calls_init_fails_the_spawn(self):
        result = plumbrun(1, PROBE, "spawn", 1, "", "sleep", 300, env={"PLUMB_SPAWN_SECONDS": "1"})
        self.assertEqual(result.returncode, 0)
        self.assertIn("did not all call MPI_Init within 1 s", result.stdout)

    def test_an_abort_in_a_spawned_job_ends_every_job(self):
        result = plumbrun(1, PROBE, "spawn", 1, "", PROBE, "abort", 6, ":", "-n", 1, PROBE, "hold")
        self.assertEqual(result.returncode, 6)
        self.assertIn("rank 0 of spawned job 1 aborted", result.stderr)


if __name__ == "__main__":
    unittest.main()
