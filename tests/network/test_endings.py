"""How processes and jobs end under mpirun, on pretend hosts. The programs are in tests/endings."""
import tempfile
import unittest
from pathlib import Path

from cluster import PROVIDERS, on_hosts, skip_without_namespaces
from harness import PROGRAMS

FIRST_CAUSE = PROGRAMS / "first_cause"


class Hosts(unittest.TestCase):
    def check_blame(self, result, rank, signal):
        self.assertEqual(result.returncode, 128 + signal, result.stderr)
        self.assertRegex(result.stderr, rf"rank {rank} .*exited on signal {signal}")
        self.assertNotIn("plumb:", result.stderr)

    def test_an_abort_from_a_signal_handler_ends_the_job_with_its_code(self):
        result = on_hosts("1,1", PROGRAMS / "signal_handler", "abort")
        self.assertEqual(result.returncode, 7, result.stderr)

    def test_an_exit_handler_that_is_older_than_the_library_may_finalize(self):
        result = on_hosts("1,1", PROGRAMS / "plugin_host", PROGRAMS / "exit_plugin.so")
        self.assertEqual((result.returncode, result.stdout), (0, "finalized\n" * 2), result.stderr)

    def test_leaked_operations_are_reported_and_reclaimed(self):
        for provider, layout in zip(PROVIDERS, ("1,1", "2,1")):
            result = on_hosts(layout, PROGRAMS / "leaked_operations", LEAKS="report",
                              OFI_PROVIDER=provider)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn("MPI_Iallreduce", result.stderr)
            self.assertNotIn("bug in Plumb", result.stderr)

    def test_no_socket_of_pmix_or_libfabric_takes_a_closed_streams_place(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "file"
        result = on_hosts("2,1", PROGRAMS / "closed_streams", "before", file)
        self.assertEqual((result.returncode, file.read_text()), (0, ""), result.stderr)

    def test_a_rank_that_is_killed_in_init_is_blamed(self):
        # Each host's first rank dies, and mpirun names whichever it hears of first.
        self.check_blame(on_hosts("2", FIRST_CAUSE, "init"), "[02]", 9)

    def test_a_killed_sender_is_blamed_and_not_the_connection_that_it_breaks(self):
        self.check_blame(on_hosts("1,1", FIRST_CAUSE, "sender"), 1, 9)

    def test_a_bad_buffer_faults_in_the_rank_that_gave_it(self):
        for way in ("unreadable", "unwritable"):
            self.check_blame(on_hosts("1,1", FIRST_CAUSE, way), 1, 11)

    def test_a_bad_setting_is_said_once(self):
        result = on_hosts("2,1", FIRST_CAUSE, EAGER_LIMIT="much")
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stderr.count("PLUMB_EAGER_LIMIT=much"), 1, result.stderr)


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
