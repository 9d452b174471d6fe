"""Spin finds no fault in each model, and finds the expected one in each broken variant.

A model names its variants with macros, and takes the number of one from the environment, so that
its verifier is compiled only once.
"""
import os
import re
import tempfile
import unittest
from pathlib import Path

from harness import run

DEADLOCK = "invalid end state"


class Models(unittest.TestCase):
    def succeed(self, *command: object, cwd: str, variant: str = "") -> str:
        result = run(*command, cwd=cwd, env={"VARIANT": variant})
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return str(result.stdout)

    def check(self, name: str, faults: dict[str, str]) -> None:
        model = Path(__file__).resolve().with_name(name)
        block = re.search(r"^#define SOUND 0\n(#define .*\n)+", model.read_text(), re.MULTILINE)
        assert block
        variants = dict(re.findall(r"#define (\w+) (\d+)", block[0]))
        self.assertEqual(set(variants), {"SOUND", *faults})
        with tempfile.TemporaryDirectory() as folder:
            self.succeed(os.environ["SPIN"], "-a", model, cwd=folder)
            self.succeed(os.environ["CC"], "-w", "-DSAFETY", "-o", "pan", "pan.c", cwd=folder)
            for variant, number in variants.items():
                with self.subTest(variant):
                    # -b makes a search that is cut short an error.
                    report = self.succeed("./pan", "-b", "-n", "-m200000", "-w20", cwd=folder,
                                          variant=number)
                    if variant == "SOUND":
                        self.assertIn("errors: 0", report)
                        self.assertNotIn("Search not completed", report)
                    else:
                        self.assertRegex(report, "pan:1: .*" + faults[variant])

    def test_a_ring_delivers_whole_packets_in_order(self) -> None:
        self.check("ring.pml", {
            "RELAXED_STAMP_STORE": "assertion violated.*(fields|data)",
            "RELAXED_STAMP_LOAD": "assertion violated.*fields",
            "RELAXED_CONSUMED_STORE": "assertion violated.*data",
            "PAYLOAD_WRAPS": "assertion violated.*w_start",
            "SLEEPS_FOR_GOOD": DEADLOCK,
        })

    def test_no_packet_goes_unnoticed_for_good(self) -> None:
        self.check("doorbell.pml", {
            "SLEEPS_WITHOUT_POLLING": "assertion violated.*looked_early",
            "RINGS_BEFORE_POSTING": "assertion violated.*looked_early",
            "NEVER_ASKS": "assertion violated.*looked_early",
            "ASKS_ONLY_ONCE": "assertion violated.*looked_early",
            "SLEEPS_FOR_GOOD": DEADLOCK,
        })

    def test_an_inbox_delivers_once_and_in_order_though_a_sender_stops(self) -> None:
        self.check("inbox.pml", {
            "CLAIMS_WITHOUT_SWAP": DEADLOCK,
            "PUSHES_WITHOUT_SWAP": "assertion violated.*got",
            "KEEPS_STACK_ORDER": "assertion violated.*got",
            "FREES_BEFORE_READING": "assertion violated.*got",
            "WAITS_FOR_CLAIMED_SLOTS": DEADLOCK,
            "READS_RING_BEFORE_NOTICE": "assertion violated.*got",
            "CLOSES_WITHOUT_DRAINING": DEADLOCK,
            "KEEPS_OLD_CELLS": "assertion violated.*got",
            "CLEARS_FLAG_LAST": DEADLOCK,
            "LOOKS_ONLY_BEFORE_ASKING": DEADLOCK,
        })

    def test_an_area_reuses_only_vacant_frames_and_is_released_once(self) -> None:
        self.check("area.pml", {
            "IGNORES_VACANCY": "assertion violated.*(common|slot)",
            "TRUSTS_ITS_OWN_ARRIVAL": "assertion violated.*(common|slot)",
            "COUNTS_BEFORE_WRITING": "assertion violated.*slot",
            "KEEPS_THE_COUNT": DEADLOCK,
            "ENDS_BEFORE_READING": "assertion violated.*common",
            "DECIDES_ALONE": DEADLOCK,
            "COUNTS_THE_ATTACHED": "assertion violated.*releases",
            "LEAVES_IN_TWO_ACCESSES": "assertion violated.*releases",
        })

    def test_the_lock_passes_safely_between_its_owner_and_other_threads(self) -> None:
        self.check("lock.pml", {
            "REVOKES_WITHOUT_BARRIER": "assertion violated.*inside",
            "DOES_NOT_WAIT_FOR_OWNER": "assertion violated.*inside",
            "OWNER_LOOKS_BEFORE_STORING": "assertion violated.*inside",
            "OWNER_KEEPS_FLAG_WHEN_REFUSED": DEADLOCK,
            "BIASES_AFTER_LETTING_GO": "assertion violated.*inside",
        })

    def test_no_rank_returns_while_a_peer_uses_its_memory(self) -> None:
        self.check("direct_copy.pml", {
            "RELEASES_BEFORE_READING": "assertion violated.*sending",
            "IGNORES_SENDERS_WRITE": "assertion violated.*(receiving|has_tail)",
            "FORGETS_FAILED_WRITE": DEADLOCK,
            "CLOSES_WITHOUT_WAITING": "assertion violated.*in_call",
            "HIDES_REFUSAL": "assertion violated.*fell_back",
        })


if __name__ == "__main__":
    unittest.main()
