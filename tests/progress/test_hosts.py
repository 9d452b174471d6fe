"""The same between pretend hosts."""
import sys
import tempfile
import unittest

from harness import PROGRAMS, SOURCE

sys.path.append(str(SOURCE / "tests" / "network"))
from cluster import PROVIDERS, on_hosts, skip_without_namespaces  # noqa: E402


class Hosts(unittest.TestCase):
    def passes(self, result):
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_every_kind_of_operation_ends_while_its_rank_is_outside(self):
        for provider, layout in zip(PROVIDERS, ("1,1", "2,1")):
            with tempfile.TemporaryDirectory() as folder:
                self.passes(on_hosts(layout, PROGRAMS / "outside", folder, "all",
                                     OFI_PROVIDER=provider))

    def test_each_shard_has_an_endpoint_of_its_own(self):
        self.passes(on_hosts("2,1", PROGRAMS / "side_by_side", "mixed", SHARDS=2))


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
