"""Spawning, connecting and sessions, which need whole jobs of their own."""
import os
import socket
import subprocess
import tempfile
import unittest

from harness import PLUMBRUN, PROGRAMS, SANITIZED, plumbrun, run

SPAWN = PROGRAMS / "spawn_cases"
CONNECT = PROGRAMS / "connect_cases"
SESSION = PROGRAMS / "session_cases"
VALGRIND = ["valgrind", "--leak-check=full", "--show-leak-kinds=all", "--error-exitcode=99"]
CLEAN = "in use at exit: 0 bytes in 0 blocks"
TCP = {"PLUMB_CONNECT_ADDRESS": "127.0.0.1"}


class Case(unittest.TestCase):
    def passes(self, result):
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout


class Spawn(Case):
    def test_cycles_leave_memory_descriptors_and_mappings_flat(self):
        self.passes(plumbrun(2, SPAWN, "cycles", 20))

    def test_a_program_started_without_a_launcher_can_spawn(self):
        self.passes(run(SPAWN, "cycles", 1))

    def test_each_command_has_its_own_arguments_folder_and_environment(self):
        self.assertEqual(
            self.passes(plumbrun(2, SPAWN, "multiple")).splitlines(),
            ["0 MPI_COMM_PARENT one - -"] + ["1 MPI_COMM_PARENT two words /usr red"] * 2)

    def test_disconnect_and_finalize_see_pending_sends_through(self):
        for env in ({}, TCP):
            result = plumbrun(1, SPAWN, "pending_sends", env=env)
            self.assertEqual(self.passes(result), "received\n" * 2)

    def test_children_of_different_parents_can_be_joined(self):
        self.passes(plumbrun(2, SPAWN, "cousins"))

    def test_a_missing_or_dying_command_is_an_error_and_the_parent_goes_on(self):
        result = plumbrun(2, SPAWN, "failures")
        self.assertEqual(result.returncode, 0, result.stderr)


class Connect(Case):
    def pair(self, case, server_env=None, client_env=None):
        """Runs two separate jobs; returns the server's status and errors, and the client's run."""
        with subprocess.Popen(
                [PLUMBRUN, "-n", "2", CONNECT, case], env={**os.environ, **(server_env or {})},
                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = server.stdout.readline().strip()
                client = plumbrun(2, CONNECT, case, port, env=client_env)
                errors = server.communicate(timeout=120)[1]
            finally:
                server.kill()
        return server.returncode, errors, client

    def test_jobs_that_issued_the_same_serials_merge_part_and_meet_again(self):
        for server_env, client_env in (({}, {}), (TCP, TCP), ({}, TCP)):
            status, errors, client = self.pair("twins", server_env, client_env)
            self.passes(client)
            self.assertEqual((status, errors), (0, ""))

    def test_jobs_whose_settings_differ_are_told_which(self):
        status, errors, client = self.pair("twins", {"PLUMB_LEASE": "2"})
        self.assertNotIn(0, (status, client.returncode))
        self.assertIn("PLUMB_LEASE=2", errors)
        self.assertIn("PLUMB_LEASE=2", client.stderr)

    def test_the_death_of_the_other_job_is_an_error_and_not_a_hang(self):
        status, errors, _ = self.pair("bereaved")
        self.assertEqual((status, errors), (0, ""))

    def test_malformed_unanswered_forged_and_closed_ports_are_refused(self):
        self.passes(plumbrun(2, CONNECT, "bad_ports"))

    def test_names_are_shared_by_the_job(self):
        self.passes(plumbrun(2, CONNECT, "names"))

    def test_two_programs_join_over_their_own_socket(self):
        near, far = socket.socketpair()
        with near, far, subprocess.Popen([CONNECT, "join"], stdin=far) as other:
            try:
                subprocess.run([CONNECT, "join"], stdin=near, timeout=120, check=True)
                self.assertEqual(other.wait(timeout=120), 0)
            finally:
                other.kill()


class Sessions(Case):
    def test_a_thousand_cycles_stay_flat_though_ranks_differ_in_how_many_they_open(self):
        self.passes(plumbrun(3, SESSION, "cycles", 1000))

    def test_they_work_before_beside_and_after_the_world_model(self):
        for case in ("before_and_past_the_world", "after_the_world", "one_rank_stays",
                     "closed_at_exit"):
            with self.subTest(case):
                self.passes(plumbrun(2, SESSION, case))

    def test_the_first_one_opens_and_closes_while_other_ranks_are_outside_mpi(self):
        for case in ("one_rank_comes_late", "one_rank_comes_late_after_the_world"):
            with self.subTest(case), tempfile.TemporaryDirectory() as folder:
                self.passes(plumbrun(3, SESSION, case, f"{folder}/opened"))

    def test_a_child_that_is_ahead_of_the_others_finds_its_parent(self):
        with tempfile.TemporaryDirectory() as folder:
            self.passes(plumbrun(2, SESSION, "one_child_comes_late", f"{folder}/opened"))

    def test_ranks_that_have_left_are_missed_only_when_they_are_needed(self):
        self.passes(plumbrun(3, SESSION, "the_others_have_left"))
        result = plumbrun(3, SESSION, "the_others_have_left", "and are needed")
        self.assertEqual(result.returncode, 1)
        self.assertIn("where other ranks wait for it", result.stderr)

    def test_one_that_is_never_closed_is_reported_at_exit(self):
        result = plumbrun(2, SESSION, "never_closed", env={"PLUMB_LEAKS": "report"})
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("2 sessions on ranks 0-1", result.stderr)

    def test_threads_may_open_the_first_ones_at_once(self):
        self.passes(plumbrun(2, SESSION, "threads_start_at_once"))

    def test_a_rank_that_fails_between_sessions_ends_the_job(self):
        self.assertEqual(plumbrun(2, SESSION, "one_rank_fails").returncode, 7)

    def test_errors_abort_ends_the_job_with_the_class_and_the_cause(self):
        result = plumbrun(1, SESSION, "aborts")
        self.assertEqual(result.returncode, 13)
        self.assertIn('plumb: rank 0: MPI_Group_from_session_pset: there is no process set '
                      '"mpi://MOON" (MPI_ERR_ARG', result.stderr)

    def test_they_do_not_open_the_predefined_communicators(self):
        result = plumbrun(1, SESSION, "world_is_closed")
        self.assertEqual(result.returncode, 5)
        self.assertIn("not available", result.stderr)


if not SANITIZED:
    class UnderValgrind(unittest.TestCase):
        def leaves_nothing(self, result, processes):
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(result.stderr.count(CLEAN), processes, result.stderr)

        def test_parent_and_child_leave_nothing(self):
            self.leaves_nothing(
                plumbrun(1, *VALGRIND, SPAWN, "wrapped", *VALGRIND, SPAWN, "merging_child",
                         env={"PLUMB_SPAWN_SECONDS": "120"}), 2)

        def test_sessions_leave_nothing(self):
            self.leaves_nothing(plumbrun(2, *VALGRIND, SESSION, "before_and_past_the_world"), 2)


if __name__ == "__main__":
    unittest.main()
