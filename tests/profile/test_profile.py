"""What the profile says of C programs on one node."""
import json
import os
import unittest
from collections import Counter

from harness import PROGRAMS, SANITIZED, plumbrun
from profiles import (DELAY_NS, HABITS, HERE, ProfileTest, advice_of, blamed_on, line_of, site_at,
                      sites_at)

COUNTED = PROGRAMS / "profile_counted"


def members_of(value: object, path: str = "") -> set[tuple[str, type]]:
    if isinstance(value, list):
        return {member for item in value for member in members_of(item, f"{path}[]")}
    if isinstance(value, dict) and not path.endswith("algorithms"):
        return {member for name, item in value.items()
                for member in members_of(item, f"{path}.{name}")}
    return set() if value is None else {(path, type(value))}


class Waiting(ProfileTest):
    def test_the_late_rank_is_named_also_by_those_that_wait_for_it_through_another(self) -> None:
        profile = self.profile(4, PROGRAMS / "profile_late_rank")
        site = site_at(profile, "late_rank.c", "waits")
        # It is a second, unless a busy machine keeps rank 0 away for part of that.
        self.assertGreater(blamed_on(1, site), 500_000_000)
        self.assertEqual((site["calls"], site["bytes_sent"], site["bytes_received"]),
                         (40, 320, 320))
        self.assertEqual(profile["late_ranks"][0]["rank"], 1)
        self.assertEqual(profile["late_ranks"][0]["waiters"]["text"], "0,2-3")
        self.assertEqual(profile["least_in_mpi"]["rank"], 1)
        self.assertIn("rank 1 is late", advice_of(profile)["late_rank"])
        screen = self.result.stderr
        self.assertRegex(screen, rf"s rank 1 .* 40 +320 B +320 B  MPI_Sendrecv in main "
                                 rf"\(late_rank.c:{site['place']['line']}\) on MPI_COMM_WORLD\n")
        self.assertIn("Rank 1 kept ranks 0,2-3 waiting", screen)

        # The sample is one that version 1 wrote.
        sample = json.loads((HERE / "sample.json").read_text())
        self.assertEqual((profile["format"], profile["version"]), ("plumb-profile", 1))
        self.assertLessEqual(members_of(sample), members_of(profile))

    def test_each_kind_of_wait_is_charged_to_its_operation_and_its_cause(self) -> None:
        profile = self.profile(4, *self.late_program("profile_standard_late"))
        self.expect_rank_1_late(profile)
        partitions = site_at(profile, "late.c", "partitions")
        self.assertGreater(blamed_on(1, partitions), DELAY_NS / 4)
        self.assertEqual(partitions["bytes_received"], 16)
        self.assertGreater(site_at(profile, "late.c", "lock")["waiting_ns"], DELAY_NS / 4)
        self.assertEqual(site_at(profile, "late.c", "fence")["communicator"], "an unnamed window")
        self.assertEqual(site_at(profile, "late.c", "close")["communicator"],
                         f'file "{self.folder}/gate.data"')
        self.assertEqual(sum(site_at(profile, "late.c", "gather")["algorithms"].values()), 4)
        self.assertLessEqual(len(self.result.stderr.splitlines()), 24)
        in_sites = sum(site["waiting_ns"] + site["transfer_ns"] for site in profile["sites"])
        self.assertAlmostEqual(in_sites, profile["mpi_ns"], delta=10_000)


class Counts(ProfileTest):
    def test_calls_and_bytes_equal_those_of_a_pmpi_wrapper(self) -> None:
        for ranks, *command in (
                (1, PROGRAMS / "profile_standard_counted"), (3, COUNTED),
                (2, "-x", "PLUMB_EAGER_LIMIT=0", PROGRAMS / "profile_mpich_counted"),
                (2, "--check=strict", "--leaks", "--record", self.folder, COUNTED)):
            profile = self.profile(ranks, *command, self.folder / "data")
            wrapped: Counter[tuple[str, str]] = Counter()
            for line in self.result.stdout.splitlines():
                name, *numbers = line.split()
                for member, number in zip(("calls", "bytes_sent", "bytes_received"), numbers):
                    wrapped[name, member] += int(number)
            self.assertEqual(len(wrapped), 3 * 34)
            self.assertEqual(dict(wrapped), {
                (name, member): sum(site[member] for site in profile["sites"]
                                    if site["call"] == name) for name, member in wrapped})

    def test_pcontrol_turns_it_off_and_on_for_one_rank(self) -> None:
        profile = self.profile(2, HABITS, "controlled")
        self.assertEqual({site["call"]: site["calls"] for site in profile["sites"]},
                         {"MPI_Sendrecv": 101 + 111, "MPI_Barrier": 1})
        self.assertEqual(profile["traffic"], [{"from": 0, "to": 1, "messages": 101, "bytes": 404},
                                              {"from": 1, "to": 0, "messages": 111, "bytes": 444}])
        self.assertEqual(profile["sizes"], [{"least_bytes": 0, "messages": 0, "collectives": 1},
                                            {"least_bytes": 4, "messages": 212, "collectives": 0}])
        self.assertEqual(sorted(path["calls"] for path in profile["sites"][0]["stacks"]
                                + profile["sites"][1]["stacks"]), [1, 2, 10, 200])
        self.assertLessEqual(advice_of(profile).keys(), {"late_rank", "shared_cores"})

    @unittest.skipIf(SANITIZED, "a sanitizer has its own heap")
    def test_memory_does_not_follow_the_length_of_the_run(self) -> None:
        profile = self.profile(2, HABITS, "long")
        # Anything that is kept for each of the 5,000 turns takes at least 32 bytes.
        for growth in self.result.stdout.split():
            self.assertLess(int(growth), 100_000)
        self.assertEqual(sum(site["calls"] for site in profile["sites"]
                             if site["call"] == "MPI_Bcast"), 2 * 6500)


class Advice(ProfileTest):
    def test_wasteful_lines_are_named(self) -> None:
        advice = advice_of(self.profile(2, HABITS, "wasteful"))
        for kind, mark, fact in (("tiny_messages", "tiny", "sends 20000 messages of about 4 bytes"),
                                 ("communicator_in_loop", "communicator", "makes 100 comm"),
                                 ("datatype_in_loop", "datatype", "makes 100 datatypes")):
            self.assertIn(f"(habits.c:{line_of('habits.c', mark)}) {fact}", advice[kind])
            self.assertIn(f"  Advice: {advice[kind]}\n", self.result.stderr)

    def test_ranks_that_share_cores_are_told_so(self) -> None:
        self.assertNotIn("shared_cores", advice_of(self.profile(1, HABITS)))
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {min(allowed)})
        self.assertIn("on ranks 0-1,", advice_of(self.profile(2, HABITS))["shared_cores"])


class Output(ProfileTest):
    def test_it_is_off_unless_asked_for(self) -> None:
        self.assertEqual(plumbrun(2, HABITS, "controlled").stderr, "")
        self.assertIn("plumb: profile of 2 ranks", plumbrun(2, "--profile", HABITS).stderr)

    def test_a_name_is_shown_from_when_it_is_given_and_is_safe_on_a_terminal(self) -> None:
        sites = sites_at(self.profile(2, HABITS, "named"), "habits.c", "swap")
        self.assertEqual({site["communicator"]: site["calls"] for site in sites}, {
            "an unnamed communicator of 2 ranks": 2,
            'communicator "<script>alert(1)</script><!--\033[2J\\xff"': 4})
        self.assertIn("<!--\\x1b[2J\\xff", self.result.stderr)

    def test_a_line_that_names_many_communicators_stays_one_line(self) -> None:
        [site] = sites_at(self.profile(2, HABITS, "renamed"), "habits.c", "renamed")
        self.assertEqual((site["communicator"], site["calls"]), ("many communicators", 40))

    def test_a_path_that_cannot_be_written_leaves_the_summary_and_the_other_file(self) -> None:
        path = self.folder / "no" / "page.html"
        result = plumbrun(2, "--profile-html", path, "--profile-json", self.json, HABITS, "named")
        self.assertIn("MPI_Sendrecv in swap", result.stderr)
        self.assertIn(f"plumb: cannot write the profile to {path} (PLUMB_PROFILE_HTML): "
                      "No such file or directory\n", result.stderr)
        self.assertEqual((result.returncode, self.json.exists()), (1, True))

    def test_operations_that_never_end_do_not_hold_it_up(self) -> None:
        profile = self.profile(2, "--leaks", HABITS, "unfinished")
        self.assertIn("MPI_Ibarrier", [site["call"] for site in profile["sites"]])
        self.assertIn("plumb: 3 leaks", self.result.stderr)
        self.assertNotIn("bug in Plumb", self.result.stderr)

    @unittest.skipIf(SANITIZED, "Valgrind cannot run a sanitized program")
    def test_it_leaves_no_memory_behind(self) -> None:
        self.profile(2, "valgrind", "-q", "--leak-check=full", "--show-leak-kinds=all",
                     "--errors-for-leak-kinds=all", "--error-exitcode=99", HABITS, "named",
                     "unfinished")


if __name__ == "__main__":
    unittest.main()
