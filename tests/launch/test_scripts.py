"""The flags and files of job scripts that were written for Open MPI 4, Open MPI 5 and Hydra."""
import os
import re
import tempfile
import unittest
from pathlib import Path

from harness import PLUMBRUN, run
from jobs import OPENMPI

PROCESSORS = sorted(os.sched_getaffinity(0))
BOTH = ["sh", "-c", "echo out $OMPI_COMM_WORLD_RANK; echo error >&2"]


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def start(self, flags, *words, **variables):
        return run(PLUMBRUN, *flags.split(), *words, cwd=self.folder, env=variables)

    def lines(self, flags, *words, **variables):
        result = self.start(flags, *words, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        return sorted(result.stdout.splitlines())

    def read(self, name):
        return (self.folder / name).read_text()

    def assert_refused(self, flags, text):
        result = self.start(flags)
        self.assertEqual((result.returncode, result.stderr.count("\n")), (2, 1), result.stderr)
        self.assertIn(text, result.stderr)


class Output(InFolder):
    def test_each_rank_gets_files_in_open_mpis_layout(self):
        for flags, copied in [("--output-filename a%r", 2), ("--output-directory a%r:nocopy", 0),
                              ("--output DIR=a%r", 2), ("--output=dir=a%r:NOCOPY", 0)]:
            with self.subTest(flags):
                self.assertEqual(len(self.lines(f"-n 2 {flags}", *BOTH)), copied)
                self.assertEqual(self.read("a%r/1/rank.1/stdout"), "out 1\n")
                self.assertEqual(self.read("a%r/1/rank.0/stderr"), "error\n")
        self.lines("-n 11 --output-filename many", *BOTH)
        self.assertEqual(self.read("many/1/rank.03/stdout"), "out 3\n")

    def test_hydras_patterns_name_a_file_for_each_rank_or_one_for_all(self):
        result = self.start("-n 2 -l -outfile-pattern out.%r -errfile-pattern errors", *BOTH)
        self.assertEqual((result.stdout, result.stderr), ("", ""))
        self.assertEqual(self.read("out.1"), "[1] out 1\n")
        self.assertEqual(sorted(self.read("errors").splitlines()), ["[0] error", "[1] error"])

    def test_a_file_that_cannot_be_written_stops_the_job_before_it_starts(self):
        result = self.start("-n 2 --output-filename /dev/null/logs touch ran")
        self.assertIn("cannot write /dev/null/logs/1/rank.0/stdout", result.stderr)
        self.assertEqual((result.returncode, list(self.folder.iterdir())), (1, []))

    def test_lines_can_start_with_the_time(self):
        time = r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}"
        self.assertRegex(self.lines("-n 1 --timestamp-output echo a")[0], rf"^{time}<stdout>:a$")
        self.assertRegex(self.lines("-n 1 --output tag,timestamp echo a")[0],
                         rf"^{time}\[1,0\]<stdout>:a$")


class Programs(InFolder):
    def test_an_application_file_reads_alike_however_it_was_saved(self):
        clean = ("-np 1 -x A=1 sh -c 'echo $A $B \"$0\"' 'a  #b'\n"
                 "-n 2 sh -c 'echo $A $B $OMPI_COMM_WORLD_SIZE'\n")
        untidy = "\ufeff# two\r\n\r\n" + clean.replace("-n 2", "-n\t2 \\\n").replace("\n", " \r\n")
        for flag, text in [("--app", clean), ("-configfile", untidy)]:
            (self.folder / "apps").write_bytes(text.encode())
            self.assertEqual(self.lines(f"-x B=2 {flag} apps"), ["1 2 a  #b", "2 3", "2 3"])

    def test_a_fault_in_an_application_file_is_named_by_its_line(self):
        for text, complaint in [("true\n\n-n x true", "apps:3: -n needs"), ("# none", "no entries"),
                                ("echo 'a", "apps:1: a quote"), ("-n 2", "end with a program"),
                                ("--app apps true", "named once"), ("t\0r\0", "UTF-8")]:
            (self.folder / "apps").write_text(text)
            self.assert_refused("--app apps", complaint)

    def test_hydras_flags_set_variables_for_all_programs_or_one(self):
        show = ["sh", "-c", "echo $MPI_LOCALRANKID $A $B $C"]
        lines = self.lines("-genv A 1 -genv C=3 -env B 2 -n 1", *show, ":", "-n", 1, *show)
        self.assertEqual(lines, ["0 1 2 3", "1 1 3"])

    def test_a_program_is_looked_for_on_the_given_path_first(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin" / "true").write_text("echo mine\n")
        (self.folder / "bin" / "true").chmod(0o755)
        self.assertEqual(self.lines("-n 1 --path /no/such:bin -wdir / true : -n 1 true"), ["mine"])

    def test_counts_come_from_the_node_or_the_hosts(self):
        (self.folder / "hosts").write_text("localhost slots = 2\nLOCALHOST:3\n")
        for flags, count in [("-ppn 3", 3), ("--pernode", 1), ("-host localhost:4", 4),
                             ("-machinefile hosts", 5), ("-hosts localhost -n 2", 2)]:
            self.assertEqual(self.lines(flags, "printenv", "PLUMB_RANK"),
                             list(map(str, range(count))))
        self.assertGreaterEqual(int(self.lines("-n 3 printenv OMPI_UNIVERSE_SIZE")[0]), 3)

    def test_a_flag_with_no_meaning_draws_a_remark_that_names_plumbs_way(self):
        for flags, way in [("--get-stack-traces", "--hang-seconds"), ("-launcher ssh", "LAUNCHER"),
                           ("--mca btl tcp,self", "PLUMB_OFI_PROVIDER"), ("-genvnone", "env")]:
            result = self.start(f"{flags} -n 1 echo a")
            self.assertEqual((result.returncode, result.stdout), (0, "a\n"))
            self.assertRegex(result.stderr, rf"^plumbrun: -.* has no effect; .*{way}.*\n$")

    def test_verbose_says_once_what_the_job_got(self):
        result = self.start("--verbose -n 3", OPENMPI / "which_library", 3,
                            PLUMB_CROSS_PROCESS_COPY="0")
        for fact in ["library: +Plumb .* Open MPI's ABI", "launcher: +plumbrun", "binding: ",
                     "hosts: +3 ranks on 1 host", "transports: +shm", "fallback: +cross-process"]:
            self.assertEqual(len(re.findall(f"^plumb: {fact}", result.stderr, re.M)), 1, fact)


@unittest.skipIf(PROCESSORS[:2] != [0, 1], "it needs the first two processors")
class Placing(InFolder):
    def places(self, flags, machine="package:2 core:1 pu:1"):
        """The processors of each rank, on a machine that hwloc makes up."""
        result = self.start(f"--do-not-launch {flags} false", HWLOC_SYNTHETIC=machine)
        self.assertEqual(result.returncode, 0, result.stderr)
        return re.findall(r"rank \d+ runs false on \S+, and is .* (\S+)", result.stderr)

    def test_a_list_of_cores_gives_their_order_and_confines_the_ranks(self):
        for flags in ("--cpu-list 1,0 --bind-to cpu-list:ordered", "-bind-to user:1,0",
                      "--map-by pe-list=1,0:ordered"):
            self.assertEqual(self.places(flags), ["1", "0"])
        self.assertEqual(self.places("-n 3 --cpu-set 1"), ["1"] * 3)
        self.assertEqual(self.lines("-n 1 --cpu-set 1 grep Cpus_allowed_list /proc/self/status",
                                    HWLOC_SYNTHETIC="core:2 pu:1"), ["Cpus_allowed_list:\t1"])

    def test_a_count_for_each_package_fills_one_package_after_another(self):
        for flags in ("--npersocket 2", "--map-by ppr:2:package"):
            self.assertEqual(self.places(f"{flags} --bind-to socket"), ["0", "0", "1", "1"])

    def test_a_rank_file_places_each_rank(self):
        (self.folder / "ranks").write_text(
            "rank 2=+n0 slot=0-1\nrank 0=localhost slot=1:0\nRank 1 = localhost Slot = 0:*\n")
        for flags in ("--rankfile ranks", "--map-by rankfile:file=ranks"):
            self.assertEqual(self.places(flags), ["1", "0", "0-1"])

    def test_a_fault_in_a_rank_file_is_named_by_its_line(self):
        first = "rank 0=localhost slot=0\n"
        for text, complaint in [(first * 2, "ranks:2: rank 0 already has a place"),
                                ("rank 1=localhost slot=0", "rank 0 has none"),
                                ("rank 0=localhost slot=1-0", "ranks:1: expected rank"),
                                ("rank 0=localhost slot=0 1", "ranks:1: expected rank"),
                                (first + "rank 1=localhost slot=9999", "ranks:2 names core 9999"),
                                (first, "places only 1")]:
            (self.folder / "ranks").write_text(text)
            self.assert_refused("-n 2 -rf ranks true", complaint)

    def test_open_mpi_5s_display_shows_bindings_and_slots(self):
        result = self.start("-host localhost:3 --bind-to none --display bind,allocation true")
        self.assertRegex(result.stderr, "has 3 slots\n(plumbrun: rank . is not bound\n){3}$")


if __name__ == "__main__":
    unittest.main()
