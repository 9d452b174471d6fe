"""The profile across hosts, under another launcher."""
import sys
import unittest

from harness import SOURCE, run
from profiles import ProfileTest, advice_of

sys.path.append(str(SOURCE / "tests" / "network"))
from cluster import on_hosts, skip_without_namespaces  # noqa: E402

# Each rank's clock is a day ahead of the next one's.
SKEWED = ("sh", "-c", 'exec unshare --time --monotonic=$((86400 * (4 - PMIX_RANK))) "$@"', "sh")


class Hosts(ProfileTest):
    def test_the_late_rank_is_found_whatever_the_clocks_say_and_tcp_is_named(self) -> None:
        can_skew = run(*SKEWED, "true").returncode == 0
        self.result = on_hosts("1,2,1", *(SKEWED if can_skew else ()), *self.late_program(),
                               PROFILE_JSON=self.json)
        profile = self.written()
        self.expect_rank_1_late(profile)
        self.assertIn("on ranks 0-3,", advice_of(profile)["tcp"])


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
