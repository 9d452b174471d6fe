"""The device's API in jobs of processes: alone, beside MPI, and under the audit."""
import json
import re
import tempfile
import unittest
from pathlib import Path

from harness import LIBRARY, PLUMB, PROGRAMS, SANITIZED, plumbrun, run

HERE = Path(__file__).parent


def launch(ranks, test, *flags):
    program = PROGRAMS / ("api_beside_mpi" if test.startswith("BesideMpi") else "api_device_only")
    return plumbrun(ranks, *flags, program, f"--gtest_filter={test}", "--gtest_color=no",
                    env={"PLUMB_SHARDS": "2"})


def at(comment):
    """A pattern for a report's frame at the line that has this comment."""
    lines = (HERE / "device_only.cpp").read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}")]
    return rf"in .* \(device_only\.cpp:{number}\)"


class Jobs(unittest.TestCase):
    def passes(self, ranks, test, *flags):
        result = launch(ranks, test, *flags)
        self.assertEqual((result.returncode, result.stdout.count("[  PASSED  ] 1 test.")),
                         (0, ranks), result.stdout + result.stderr)
        return result.stderr

    def fails(self, ranks, test, *flags, status=1):
        result = launch(ranks, test, *flags)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stderr

    def assert_has(self, report, *patterns):
        for pattern in patterns:
            self.assertRegex(report, pattern)


class Alone(Jobs):
    def test_the_program_loads_no_mpi(self):
        libraries = run("ldd", PROGRAMS / "api_device_only").stdout
        self.assertIn("libplumb.so.1", libraries)
        self.assertNotIn("libmpi", libraries)

    def test_the_library_exports_only_the_public_namespace(self):
        symbols = run("nm", "-DC", "--defined-only", "--format=just-symbols",
                      LIBRARY / "libplumb.so.1").stdout.splitlines()
        self.assertIn("plumb::v1::Device::finalize()", symbols)
        self.assertEqual([name for name in symbols if "::State::" in name or
                          not re.match(r"([\w ]+ for )?plumb::v1::", name)], [])

    def test_operations_are_right(self):
        for ranks, test in [(3, "Collectives"), (2, "LargeData"), (2, "SplitsByHardware")]:
            with self.subTest(test):
                self.assertEqual(self.passes(ranks, f"Launched.{test}"), "")

    def test_abort_ends_the_job_with_its_status(self):
        self.assertIn("plumb: rank 1: the input is bad", self.fails(2, "Launched.Abort", status=7))


class Audit(Jobs):
    def test_a_correct_program_draws_no_report_and_is_recorded(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        report = self.passes(3, "Launched.Collectives", "--leaks=error", "--check",
                             "--hang-seconds", 100, "--record", folder)
        self.assertEqual(report, "plumb: no leaks on 3 ranks\n")
        entries = json.loads(run(PLUMB, "show", "--json", folder).stdout)["entries"]
        self.assertLessEqual({"allreduce", "ialltoallw", "scan_init", "duplicate", "start_split"},
                             {entry["operation"] for entry in entries})
        replay = run(PLUMB, "replay", folder)
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)

    def test_leaks_are_named_by_line(self):
        self.assert_has(
            self.passes(3, "Launched.Leaks", "--leaks"),
            "^plumb: 8 leaks at finalize, in a job of 3 ranks\n",
            r'3 geometries on ranks 0-2 \(1 each\), named "rows"\n +Geometry::duplicate '
            + at("leaks a named geometry"),
            "Geometry::start_split " + at("leaks a geometry that is made later"),
            r"1 request on rank 1\n +Transfer::receive " + at("leaks a request"),
            "1 unreceived message on rank 0 .*tag 2, on the world geometry")
        self.assertIn("8 leaks", self.fails(3, "Launched.Leaks", "--leaks=error"))

    def test_a_mismatch_is_named_by_line(self):
        self.assert_has(
            self.fails(3, "Launched.Mismatch", "--check"),
            'mismatch on geometry "rows": ranks disagree on the op',
            r"ranks 0,2 call Call::all_reduce: sum, 2 x float64\n +" + at("takes the sum"),
            r"rank 1 calls Call::all_reduce: maximum, 2 x float64\n +" + at("takes the maximum"))
        self.assert_has(
            self.fails(3, "Launched.SkippedCollective", "--check"),
            "ranks 0,2 call Device::finalize",
            r"rank 1 calls Geometry::barrier\n +" + at("is alone in a barrier"))

    def test_a_deadlock_is_named_by_line(self):
        world = "on the world geometry"
        self.assert_has(
            self.fails(4, "Launched.Deadlock", "--hang-seconds", 1),
            "plumb: deadlock: every rank waits",
            rf"Transfer::receive {world} for .* rank 1, tag 42\n +" + at("receives in vain"),
            rf"Request::wait {world} for .* rank 0, tag 43\n +" + at("waits in vain"),
            rf"Call::barrier {world}\n +" + at("enters a barrier in vain"),
            rf"Device::run {world} for .* rank 0, tag 44\n +" + at("awaits in vain"))


class BesideMpi(Jobs):
    def test_either_may_start_first_and_either_may_end_first_with_one_report(self):
        for test in ("MpiAroundDevice", "DeviceAroundMpi", "MpiThenDevice", "DeviceThenMpi",
                     "OneDevice", "ACommunicatorsGeometry"):
            with self.subTest(test):
                self.assertEqual(self.passes(3, f"BesideMpi.{test}"), "")
                self.assertEqual(self.passes(2, f"BesideMpi.{test}", "--leaks", "--check"),
                                 "plumb: no leaks on 2 ranks\n")

    def test_mpi_can_start_a_device_apart(self):
        self.assertEqual(self.passes(3, "BesideMpi.ADeviceApartStartsFromMpisAllgather"), "")

    def test_a_geometry_that_mpi_takes_back_is_a_leak(self):
        self.assertIn("2 geometries on ranks 0-1",
                      self.passes(2, "BesideMpi.FinalizeTakesBackWhatWasBorrowed", "--leaks"))

    @unittest.skipIf(SANITIZED, "Valgrind cannot run a sanitized program")
    def test_valgrind_finds_nothing(self):
        for test in ("MpiThenDevice", "FinalizeTakesBackWhatWasBorrowed"):
            with self.subTest(test):
                self.passes(2, f"BesideMpi.{test}", "--valgrind")


if __name__ == "__main__":
    unittest.main()
