"""Runs jobs under the profile, and finds marked lines in what they write."""
import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

from harness import PROGRAMS, plumbrun

HERE = Path(__file__).resolve().parent
HABITS = PROGRAMS / "profile_habits"
Json = dict[str, Any]

# Of late.c: how long rank 1 holds back, and how many ranks at least wait for it at each mark.
DELAY_NS = 200_000_000
WAITERS = {
    "receive": 1, "probe": 1, "large receive": 1, "large send": 1, "synchronous send": 1,
    "nonblocking": 1, "persistent": 1, "broadcast": 3, "gather": 1, "nonblocking collective": 3,
    "split": 3, "neighbours": 2, "chain": 2, "column": 1, "fence": 3, "exposure": 1, "file": 3,
    "close": 3, "after the gather": 1, "bridge": 3}


def line_of(file: str, mark: str) -> int:
    lines = (HERE / file).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1)
                if line.endswith((f"/* {mark} */", f"# {mark}", f"! {mark}"))]
    return number


def sites_at(profile: Json, file: str, mark: str) -> list[Json]:
    place = (file, line_of(file, mark))
    return [site for site in profile["sites"] if site["place"] and site["place"]["file"]
            and (Path(site["place"]["file"]).name, site["place"]["line"]) == place]


def site_at(profile: Json, file: str, mark: str) -> Json:
    """The costliest, if the line makes several calls."""
    return sites_at(profile, file, mark)[0]


def blamed_on(rank: int, site: Json, member: str = "waiting_ns") -> int:
    return sum(late[member] for late in site["late_ranks"] if late["rank"] == rank)


def advice_of(profile: Json) -> dict[str, str]:
    return {advice["kind"]: advice["text"] for advice in profile["advice"]}


class ProfileTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.json = self.folder / "profile.json"

    def profile(self, ranks: int, *command: object, **options: Any) -> Json:
        """Also keeps the job's output as `self.result`."""
        self.result = plumbrun(ranks, "--profile-json", self.json, *command, **options)
        return self.written()

    def written(self) -> Json:
        self.assertEqual(self.result.returncode, 0, self.result.stderr)
        self.assertEqual(self.result.stderr.count("plumb: profile of "), 1, self.result.stderr)
        profile: Json = json.loads(self.json.read_text())
        return profile

    def late_program(self, name: str = "profile_late") -> tuple[Path, Path]:
        (self.folder / "gate").write_bytes(bytes(8))
        return PROGRAMS / name, self.folder / "gate"

    def expect_rank_1_late(self, profile: Json) -> None:
        for mark, waiters in WAITERS.items():
            with self.subTest(mark):
                site = site_at(profile, "late.c", mark)
                self.assertGreater(blamed_on(1, site), (waiters - 0.75) * DELAY_NS, site)
        for mark in ("chain", "column"):
            site = site_at(profile, "late.c", mark)
            self.assertEqual(blamed_on(1, site, "indirect_ns"), blamed_on(1, site))
        self.assertGreater(blamed_on(0, site_at(profile, "late.c", "own fault")), DELAY_NS / 4)
        for mark in ("punctual", "waitall", "test", "transfer"):
            self.assertEqual(site_at(profile, "late.c", mark)["waiting_ns"], 0, mark)
        self.assertEqual(site_at(profile, "late.c", "waitall")["transfer_ns"], 0)
        self.assertGreater(site_at(profile, "late.c", "transfer")["transfer_ns"], 0)
        self.assertGreater(blamed_on(1, site_at(profile, "late.c", "polled")), 0)
