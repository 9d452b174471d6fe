"""plumbrun's command line."""
import os
import tempfile
import unittest
from pathlib import Path

from harness import LIBRARY, PLUMBRUN, plumbrun, run
from jobs import PROBE

PROCESSORS = sorted(os.sched_getaffinity(0))
AFFINITY = ["grep", "Cpus_allowed_list", "/proc/self/status"]


def lines(result):
    return sorted(result.stdout.splitlines())


class Commands(unittest.TestCase):
    def test_each_rank_is_told_its_place(self):
        script = ("echo $OMPI_COMM_WORLD_RANK $OMPI_COMM_WORLD_SIZE"
                  " $OMPI_COMM_WORLD_LOCAL_RANK $OMPI_COMM_WORLD_LOCAL_SIZE")
        self.assertEqual(lines(plumbrun(3, "sh", "-c", script)), ["0 3 0 3", "1 3 1 3", "2 3 2 3"])

    def test_the_flags_of_mpirun_are_accepted(self):
        result = run(PLUMBRUN, "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self",
                     "--map-by", "ppr:3:node", "--bind-to=none", "-q", "--", "echo", "-n", "a")
        self.assertEqual((result.stdout, result.stderr), ("a\na\na", ""))

    def test_programs_joined_by_colons_form_one_job(self):
        show = ["sh", "-c", "echo $OMPI_COMM_WORLD_RANK $0 $A $B"]
        result = run(PLUMBRUN, "-np", 1, "-x", "A=1=2", *show, "x", ":", "-np", 2, "-x", "B=3",
                     *show, "y")
        self.assertEqual(lines(result), ["0 x 1=2", "1 y 1=2 3", "2 y 1=2 3"])

    def test_audit_flags_set_their_variables(self):
        show = ["sh", "-c", "echo $PLUMB_LEAKS $PLUMB_CHECK $PLUMB_HANG_SECONDS"]
        self.assertEqual(plumbrun(1, "--leaks", *show).stdout, "report\n")
        self.assertEqual(plumbrun(1, "--leaks=error", "--check", "--hang-seconds", 5, *show).stdout,
                         "error 1 5\n")

    def test_a_program_is_found_here_and_started_in_its_working_directory(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            (folder / "inner one").mkdir()
            (folder / "show_folder").write_text("pwd\n")
            (folder / "show_folder").chmod(0o755)
            result = plumbrun(1, "-wdir", "inner one", "show_folder", cwd=folder)
        self.assertEqual(result.stdout, f"{folder}/inner one\n")

    def test_hydras_global_folder_and_path_reach_every_program(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            (folder / "show_folder").write_text("pwd\n")
            (folder / "show_folder").chmod(0o755)
            result = plumbrun(1, "-gwdir", "/", "-gpath", folder, "show_folder", ":",
                              "-n", 1, "show_folder", ":", "-n", 1, "-wdir", folder, "show_folder")
        self.assertEqual(sorted(result.stdout.split()), ["/", "/", str(folder)], result.stderr)

    def test_a_mistyped_qualifier_of_a_mapping_draws_a_remark(self):
        result = plumbrun(1, "--map-by", "socket:PEE=4", "true")
        self.assertEqual(result.returncode, 0)
        self.assertIn("--map-by :PEE=4 has no effect", result.stderr)

    def test_misuse_is_named(self):
        for words, status, text in [
                ("", 2, "no program"),
                ("-n 2 true :", 2, "no program"),
                ("-n", 2, "-n needs N"),
                ("-n 0 true", 2, "whole number"),
                ("-n 2x true", 2, "not '2x'"),
                ("-n 1000000 true", 1, "the limit is 4096"),
                ("--oversubscibe true", 2, "did you mean --oversubscribe?"),
                ("--bind-to moon true", 2, "not 'moon'"),
                ("--map-by moon true", 2, "not 'moon'"),
                ("--leaks=loud true", 2, "not one of"),
                ("--check=1 true", 2, "takes no value"),
                ("-n 2 --stdin 2 true", 2, "has 2 ranks"),
                ("-wdir /no/such true", 1, "cannot enter /no/such"),
                ("-n 2 no\x1bsuch", 127, "'no\\x1bsuch': no such program"),
                ("-n 2 /etc/passwd", 126, "not an executable")]:
            with self.subTest(words):
                result = run(PLUMBRUN, *words.split())
                self.assertEqual(result.returncode, status)
                self.assertIn(text, result.stderr)
                self.assertEqual(result.stderr.count("\n"), 1)

    def test_a_bad_setting_is_reported_once(self):
        result = plumbrun(4, "true", env={"PLUMB_LEASE": "many"})
        self.assertEqual((result.returncode, result.stderr.count("PLUMB_LEASE=many")), (2, 1))

    def test_help_and_version_succeed(self):
        self.assertIn("--hang-seconds N", run(PLUMBRUN, "--help").stdout)
        self.assertRegex(run(PLUMBRUN, "--version").stdout, r"^plumbrun \(Plumb\) \d")

    def test_hosts_are_handed_to_mpirun_with_the_library_and_the_settings(self):
        result = plumbrun(2, "--host", "a,b", "--leaks", "-x", "A=b", "./app", "one",
                          env={"PLUMB_MPIRUN": "/bin/echo", "PLUMB_LEASE": "4"})
        self.assertRegex(result.stdout, r"-n 2 --host a,b .* \./app one\n")
        for variable in ["PLUMB_LEAKS=report", "PLUMB_LEASE=4", "A=b",
                         f"LD_LIBRARY_PATH={LIBRARY.resolve()}"]:
            self.assertIn(f"-x {variable}", result.stdout)


@unittest.skipIf(len(PROCESSORS) < 2, "binding needs two processors")
class Binding(unittest.TestCase):
    def on_two_cores(self, *words, **variables):
        """Runs plumbrun on two processors, each of which hwloc takes for a package of one core."""
        machine = {"HWLOC_SYNTHETIC": f"package:{PROCESSORS[1] + 1} core:1 pu:1",
                   "OMP_NUM_THREADS": "1"}
        return lines(run("taskset", "-c", f"{PROCESSORS[0]},{PROCESSORS[1]}", PLUMBRUN, *words,
                         env={**machine, **variables}))

    def assert_unbound(self, masks):
        self.assertRegex("\n".join(masks), r"\A(\S+\t\d+[-,]\d+\n?)+\Z")

    def test_ranks_that_fit_get_a_core_each(self):
        if len(self.on_two_cores("echo")) < 2:
            self.skipTest("a CPU quota leaves less than two processors")
        self.assertEqual(set(self.on_two_cores("-n", 2, *AFFINITY)),
                         {f"Cpus_allowed_list:\t{number}" for number in PROCESSORS[:2]})

    def test_ranks_are_left_free_when_they_do_not_fit_or_on_request(self):
        self.assert_unbound(self.on_two_cores("-n", 3, *AFFINITY))
        self.assert_unbound(self.on_two_cores("-n", 2, "--bind-to", "none", *AFFINITY))

    def test_threads_are_not_squeezed_onto_one_core(self):
        for ranks in (1, 2):
            self.assert_unbound(self.on_two_cores("-n", ranks, *AFFINITY, OMP_NUM_THREADS="2"))
        self.assert_unbound(self.on_two_cores("-n", 1, "--map-by", "socket:PE=2", *AFFINITY))

    def test_only_a_bound_rank_is_inside_a_core(self):
        self.assertEqual(set(self.on_two_cores("-n", 2, "--bind-to", "core", PROBE, "enclosing")),
                         {f"{number} {number} " for number in PROCESSORS[:2]})
        self.assertEqual(self.on_two_cores("-n", 1, "--bind-to", "none", PROBE, "enclosing"),
                         ["-1 -1 "])


if __name__ == "__main__":
    unittest.main()
