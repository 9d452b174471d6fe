"""Across hosts nothing of Plumb's is left behind, and the suppressions could not hide it."""
import unittest

from cluster import ACROSS_HOSTS, on_hosts, skip_without_namespaces
from harness import PROGRAMS, SOURCE, run

VALGRIND = [
    "valgrind", "-q", "--leak-check=full", "--show-leak-kinds=all", "--errors-for-leak-kinds=all",
    "--error-exitcode=99", "--num-callers=40",
    f"--suppressions={SOURCE / 'configure-tools' / 'install' / 'clusters.supp'}"]


class Leaks(unittest.TestCase):
    def test_a_job_on_two_hosts_leaves_nothing(self) -> None:
        result = on_hosts("1,1", *VALGRIND, ACROSS_HOSTS, "talk", 1, OFI_PROVIDER="tcp")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout.count("on Plumb"), 2)

    def test_a_planted_leak_and_an_unclosed_endpoint_are_both_reported(self) -> None:
        result = run(*VALGRIND, PROGRAMS / "planted_leaks", env={"FI_OFI_RXM_BUFFER_SIZE": "2048"})
        self.assertEqual(result.returncode, 99)
        records = result.stderr.split("in loss record")[1:]
        plumbs = [text for text in records if "operator new" in text and "register_memory" in text]
        endpoints = [text for text in records if "libfabric" in text and "::Endpoint(" in text
                     and "choose_provider" not in text]
        self.assertTrue(plumbs, result.stderr)
        self.assertTrue(endpoints, result.stderr)


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
