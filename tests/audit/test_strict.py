"""--check=strict: each kind of mistake through each call that can make it, and legal programs."""
import unittest

from harness import PROGRAMS, SANITIZED, plumbrun
from mistakes import PATIENT, Result, run_all
from places import marked

PROGRAM = PROGRAMS / "audit_strict"
MISTAKES = PROGRAMS / "audit_mistakes"
PENDING_SENDS = ("Isend", "Issend", "Irsend", "Send_init", "Ssend_init")
SENDS = ("Send", "Ssend", "Bsend", "Rsend", "Ibsend", *PENDING_SENDS)
PENDING_RECEIVES = ("Irecv", "Recv_init", "Imrecv")
RECEIVES = ("Recv", "Mrecv", "Sendrecv", "Sendrecv_replace", *PENDING_RECEIVES)
PENDING_COLLECTIVES = ("Iallreduce", "Ialltoall", "Ibcast")
UPDATES = ("Put", "Accumulate", "Get_accumulate", "Fetch_and_op", "Compare_and_swap")


def strictly(ranks: int, *command: object, **settings: object) -> Result:
    more = {f"PLUMB_{name}": str(value) for name, value in settings.items()}
    result: Result = plumbrun(ranks, "--check=strict", *command,
                              env={**PATIENT, "PLUMB_STACKS_MILLISECONDS": "0", **more})
    return result


class Mistakes(unittest.TestCase):
    def expect(self, way: str, calls: tuple[str, ...], words: str, marks: str = "way call") -> None:
        """`marks` says whose marked lines the report must give."""
        for call, result in run_all(calls, lambda call: strictly(2, PROGRAM, way, call)).items():
            with self.subTest(way=way, call=call):
                self.assertNotEqual(result.returncode, 0, result.stderr)
                self.assertIn(words, result.stderr)
                for mark in marks.split():
                    for place in marked("strict.c", {"way": way, "call": call}[mark]):
                        self.assertIn(place, result.stderr)

    def test_signatures_that_differ(self) -> None:
        self.expect("sent-type", SENDS, "rank 0 sends 4 x MPI_FLOAT, with tag 0")
        self.expect("received-type", RECEIVES, "rank 1 receives 4 x MPI_INT")

    def test_a_program_that_depends_on_buffering(self) -> None:
        self.expect("buffering", ("Send", "Rsend"), "depends on buffering", "call")
        self.expect("buffering", ("Isend", "Send_init"), "depends on buffering", "")

    def test_a_buffer_that_changes(self) -> None:
        words = "a buffer was changed while an operation was pending"
        self.expect("changed-send", PENDING_SENDS, words, "call")
        self.expect("changed-signs", ("Isend",), words, "call")
        self.expect("changed-partition", ("",), words, "way")
        self.expect("changed-receive", PENDING_RECEIVES, words, "call")
        self.expect("changed-operand", PENDING_COLLECTIVES, words, "call")

    def test_buffers_that_overlap(self) -> None:
        words = "overlaps that of a pending operation"
        self.expect("overlaps", (*RECEIVES, "Allreduce", "Allgatherv", *PENDING_COLLECTIVES), words)
        self.expect("sends-pending", ("Send", "Bsend", "Isend"), words)
        self.expect("repeats", (*RECEIVES, "Precv_init", "Allgatherv"), "overlaps itself", "call")

    def test_an_active_receive_that_is_freed(self) -> None:
        self.expect("freed", PENDING_RECEIVES, "an active receive was freed")

    def test_accesses_that_conflict(self) -> None:
        words = "two accesses in one epoch conflict"
        self.expect("fenced", ("Get", *UPDATES), words)
        self.expect("posted", ("Put", "Get"), words)
        self.expect("locked", ("Get", "Rput", "Raccumulate", *UPDATES), words)
        self.expect("two-ops", ("Accumulate",), words, "call")

    def test_an_origin_buffer_that_changes(self) -> None:
        self.expect("changed-origin", ("Rput", *UPDATES), "a buffer was changed", "call")

    def test_misused_epochs(self) -> None:
        calls = ("Win_fence", "Win_lock", "Win_lock_all", "Win_start", "Win_free")
        self.expect("no-put", ("Put", "Accumulate"), "asserted that nobody writes")
        self.expect("unfinished", calls, "no fence has completed")
        self.expect("in-lock", calls, "the open one began with")

    def test_a_broken_thread_level(self) -> None:
        self.expect("thread", ("SINGLE", "FUNNELED"), "a second thread calls MPI", "way")
        self.expect("thread", ("SERIALIZED",), "two threads are in MPI at once", "way")

    def test_a_tolerated_librarys_mistake_is_one_warning(self) -> None:
        self.assertEqual(strictly(2, PROGRAM, "in-library").returncode, 1)
        result = strictly(2, PROGRAM, "in-library", CHECK_TOLERATE="other*, libaudit_h*")
        self.assertEqual((result.returncode, result.stderr.count("plumb: warning")), (0, 1))
        for place in marked("helper.c", "in-library"):
            self.assertIn(place, result.stderr)

    def test_plain_check_lets_them_pass(self) -> None:
        for name in ("wrong-type", "needs-buffering", "changed-buffer", "overlap"):
            result = plumbrun(2, "--check", MISTAKES, name, env=PATIENT)
            self.assertEqual((result.returncode, result.stderr), (0, ""))


class Races(unittest.TestCase):
    def test_a_seed_chooses_the_match_and_repeats_it(self) -> None:
        seeds = [(seed, again) for seed in (1, 2, 3) for again in (False, True)]
        results = run_all(
            seeds, lambda key: strictly(3, "--check-seed", key[0], MISTAKES, "race"), 6)
        for (seed, _), result in results.items():
            self.assertEqual(result.stderr.count("matched a wildcard"), 1, result.stderr)
            self.assertIn(marked("../programs/mistakes.c", "race")[0], result.stderr)
            self.assertEqual(result.returncode, results[seed, False].returncode)
            self.assertEqual(result.returncode, int("wildcard with rank 1" in result.stderr))
        self.assertEqual({result.returncode for result in results.values()}, {0, 1})


class LegalPrograms(unittest.TestCase):
    def test_what_comes_close_to_a_mistake_raises_no_alarm(self) -> None:
        result = strictly(2, PROGRAM, "legal")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_the_cases_raise_no_alarm(self) -> None:
        names = ("free_comm_with_pending_irecv", "free_type_and_op_with_pending_collective",
                 "idup_many_outstanding", "intercomm_usable_at_once",
                 "minloc_ties_and_padded_pairs", "partitioned_pair_freed_unstarted",
                 "zero_count_matches_empty_type")
        for name, result in run_all(names, lambda name: strictly(
                3, PROGRAMS / name, CHECK_RACE_MILLISECONDS=10), 2).items():
            self.assertEqual(result.returncode, 0, f"{name}: {result.stderr}")

    def test_the_random_program_gets_its_answers_under_any_seed(self) -> None:
        for seed, threads in ((0, 1), (5, 1), (6, 2)):
            result = strictly(3, PROGRAMS / "random_program", 30 + seed, 80, threads, 20000,
                              CHECK_SEED=seed, CHECK_RACE_MILLISECONDS=5)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(result.stderr.count("plumb: "), result.stderr.count("a wildcard"))

    if not SANITIZED:  # Valgrind cannot run a sanitized program.
        def test_the_checks_leave_nothing_for_valgrind(self) -> None:
            result = strictly(2, "--valgrind", PROGRAM, "legal")
            self.assertEqual(result.returncode, 0, result.stderr)


if __name__ == "__main__":
    unittest.main()
