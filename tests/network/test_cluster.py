"""Jobs under mpirun on pretend hosts: the quick part. See also whole.py."""
import os
import re
import shutil
import subprocess
import unittest
from concurrent.futures import Future, ThreadPoolExecutor

from cluster import ACROSS_HOSTS, WHICH_LIBRARY, on_hosts, skip_without_namespaces
from harness import PROGRAMS, SANITIZED, plumbrun

NFT = shutil.which("nft", path=os.environ["PATH"] + ":/usr/sbin:/sbin")
# A rank runs this on its own pretend host.
CUT_LINK = f"""{NFT} 'add table inet cut
    add chain inet cut in {{ type filter hook input priority 0; }}
    add chain inet cut out {{ type filter hook output priority 0; }}
    add rule inet cut in iif eth0 drop
    add rule inet cut out oif eth0 drop'""".replace("\n", ";")
Result = subprocess.CompletedProcess[str]


class Cluster(unittest.TestCase):
    computing: Future[Result]
    cut: Future[Result]

    @classmethod
    def setUpClass(cls) -> None:
        # These two mostly wait, so they run beside the others.
        pool = ThreadPoolExecutor()
        cls.addClassCleanup(pool.shutdown)
        cls.computing = pool.submit(on_hosts, "1,1", ACROSS_HOSTS, "compute", 7, NETWORK_TIMEOUT=5)
        if NFT:
            cls.cut = pool.submit(
                on_hosts, "1,1", ACROSS_HOSTS, "shell", CUT_LINK, NETWORK_TIMEOUT=3)

    def assert_on_plumb(self, result: Result, ranks: int) -> None:
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout.count("on Plumb"), ranks, result.stderr)

    def test_a_rank_idles_under_25_mb_and_talks_to_all_on_uneven_hosts(self) -> None:
        result = on_hosts("2,1", ACROSS_HOSTS, "talk", 2, OFI_PROVIDER="tcp")
        self.assert_on_plumb(result, 3)
        if not SANITIZED:
            sizes = re.findall(r"VmRSS:\s*(\d+) kB", result.stdout)
            self.assertLess(max(map(int, sizes)) * 1024, 25e6)

    def test_ranks_dealt_round_the_hosts_talk_with_the_modes_forced_on(self) -> None:
        self.assert_on_plumb(on_hosts("2,2", "--map-by", "node", ACROSS_HOSTS, "talk", 2,
                                      OFI_PROVIDER="net", OFI_FORCE_MODES=1), 4)

    def test_a_large_job_fetches_addresses_on_first_use(self) -> None:
        self.assert_on_plumb(on_hosts("2,1,1", ACROSS_HOSTS, "talk", 2, PMIX_COLLECT_LIMIT=3), 4)

    def test_names_are_published_and_a_child_is_spawned(self) -> None:
        self.assert_on_plumb(on_hosts("1,1", "--oversubscribe", ACROSS_HOSTS, "dynamic"), 3)

    def test_the_file_tests_pass_across_hosts(self) -> None:
        result = on_hosts("2,1", PROGRAMS / "mpi_file_tests")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_killed_rank_ends_the_job_and_is_named(self) -> None:
        result = on_hosts("1,1", ACROSS_HOSTS, "killed")
        self.assertNotIn(result.returncode, (0, 124))
        self.assertRegex(result.stderr, r"rank 1 .*on (host|node) node2")

    def test_waiting_for_a_peer_that_only_computes_is_no_fault(self) -> None:
        self.assert_on_plumb(self.computing.result(), 2)

    @unittest.skipUnless(NFT, "needs nftables")
    def test_waiting_behind_a_cut_link_ends_the_job_and_names_the_peer(self) -> None:
        result = self.cut.result()
        self.assertNotIn(result.returncode, (0, 124))
        self.assertIn("rank 1 on host node2 has not answered within 3 s", result.stderr)

    def test_a_job_on_one_node_loads_neither_module(self) -> None:
        result = plumbrun(2, WHICH_LIBRARY, 2, env={"LD_DEBUG": "files"})
        self.assert_on_plumb(result, 2)
        self.assertIn("libmpi.so.40", result.stderr)
        self.assertNotRegex(result.stderr, "plumb_ofi|plumb_pmix|libfabric|libpmix")


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
