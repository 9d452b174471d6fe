"""Ranks under a launcher that this script plays, which speaks PMI-1 well or badly."""
import contextlib
import os
import socket
import subprocess
import threading
import unittest
from collections import Counter

from harness import run
from jobs import PROBE

REPLIES = {
    "init": "cmd=response_to_init pmi_version=1 pmi_subversion=1",
    "get_maxes": "rc=0  vallen_max=32 cmd=maxes",
    "get_appnum": "cmd=appnum appnum=0",
    "get_my_kvsname": "cmd=my_kvsname kvsname=job",
    "get_universe_size": "cmd=universe_size size=-1",
    "put": "cmd=put_result rc=0 msg=all is well",
    "barrier_in": "cmd=barrier_out",
    "finalize": "cmd=finalize_ack",
}


class Launcher:
    """Plays a job of `size` ranks, of which only `present` run. `faults` replace replies, and the
    socket is closed after one."""

    def __init__(self, size, present, store, faults=None):
        self.size, self.present, self.store, self.faults = size, present, store, faults or {}
        self.barrier = threading.Barrier(len(present))
        self.requests = Counter()

    def serve(self, channel):
        with channel, channel.makefile() as lines, contextlib.suppress(OSError):
            for line in lines:
                request = dict(word.split("=") for word in line.split())
                verb = request["cmd"]
                self.requests[verb] += 1
                if verb in self.faults:
                    return channel.sendall(self.faults[verb])
                if verb == "put":
                    assert len(request["value"]) < 32
                    self.store[request["key"]] = request["value"]
                if verb == "barrier_in":
                    self.barrier.wait(120)
                reply = REPLIES.get(verb)
                if verb == "get":
                    value = self.store.get(request["key"])
                    reply = f"cmd=get_result value={value}" if value else "cmd=get_result rc=-1"
                channel.sendall(f"{reply}\n".encode())

    def start(self, rank, *words, **variables):
        ours, theirs = socket.socketpair()
        with theirs:
            variables.update(PMI_FD=theirs.fileno(), PMI_RANK=rank, PMI_SIZE=self.size)
            process = subprocess.Popen(
                [PROBE, *words], pass_fds=[theirs.fileno()], text=True, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={**os.environ, **{name: str(value) for name, value in variables.items()}})
        threading.Thread(target=self.serve, args=[ours], daemon=True).start()
        self.last_channel = ours
        return process

    def run(self, *words, **variables):
        processes = [self.start(rank, *words, **variables) for rank in self.present]
        return [(process.communicate(timeout=120)[0], process.returncode) for process in processes]


def mapped(text):
    return {"PMI_process_mapping": text}


class Pmi(unittest.TestCase):
    def test_ranks_find_their_nodes_without_a_map_and_with_short_values(self):
        for text, status in Launcher(3, range(3), {}).run("placement"):
            self.assertEqual((text[:7], status), ("shared=", 0), text)

    def test_every_form_of_the_map_gives_the_same_nodes(self):
        for text in ("(vector,(5,1,2),(0,1,1))", "(vector,[(5,1,2),0]x2,5)", "(vector,[5]x2,0)"):
            store = mapped(text)
            Launcher(7, range(7), store).run("identity")
            speakers = sorted(key for key in store if "host" in key and key.endswith("-0"))
            self.assertEqual(speakers, ["plumb-host-0-0", "plumb-host-2-0"])

    def test_a_rank_makes_as_many_calls_on_8192_nodes_as_on_2(self):
        counts = []
        for nodes in (2, 8192):
            store = {**mapped(f"(vector,(0,{nodes},128))"), "plumb-job-0-0": "z37"}
            launcher = Launcher(128 * nodes, [129], store)
            self.assertIn(f"size={128 * nodes} application=0 port= job=7",
                          launcher.run("identity")[0][0])
            counts.append(launcher.requests)
        self.assertEqual(counts[0], counts[1])

    def test_a_bad_reply_is_named(self):
        for verb, reply, text in [
                ("init", b"", "closed its PMI socket where response_to_init was due"),
                ("init", b"cmd=response_to", "reply 'cmd=response_to' is cut off"),
                ("init", b"cmd=response_to_init rc=-1\n", "does not speak version 1"),
                ("init", b"\x1b[2J\n", r"reply '\x1b[2J' is malformed"),
                ("get_maxes", b"x" * 300000, "it is too long"),
                ("get_appnum", b"cmd=appnum appnum=1x\n", "its appnum is not a number"),
                ("get_my_kvsname", b"cmd=my_kvsname\n", "it has no kvsname"),
                ("get", b"cmd=get_result value=(vector,(0,0,1))\n", "as the map of ranks to nodes"),
                ("put", b"cmd=put_result rc=1 msg=no room\n", "refuses PMI's put"),
                ("barrier_in", b"cmd=maxes\n", "where barrier_out was due")]:
            with self.subTest(text):
                launcher = Launcher(1, [0], mapped("(vector,(0,1,1))"), {verb: reply})
                [(said, status)] = launcher.run("identity")
                self.assertEqual((status, said.count("\n")), (1, 1), said)
                self.assertIn(text, said)

    def test_a_bad_reply_in_version_2_is_named(self):
        start = b"cmd=response_to_init pmi_version=2\n"
        for reply, text in [(b"99    cmd=fullinit-response;", "is cut off"),
                            (b"cmd=fullinit-response;", "does not start with its length"),
                            (b"     9cmd=a;;;b", "a field has no '='")]:
            launcher = Launcher(1, [0], {}, {"init": start + reply})
            self.assertIn(text, launcher.run("identity", PLUMB_PMI_VERSION=2)[0][0])

    def test_a_socket_that_a_wrapper_has_closed_is_named(self):
        variables = {"PMI_FD": "77", "PMI_RANK": "0", "PMI_SIZE": "2"}
        self.assertIn("(PMI_FD=77) is closed", run(PROBE, "identity", env=variables).stderr)
        self.assertIn("PMI_RANK to '2'",
                      run(PROBE, "identity", env={**variables, "PMI_RANK": "2"}).stderr)

    def test_a_rank_ends_when_its_launcher_has_gone(self):
        launcher = Launcher(1, [0], mapped("(vector,(0,1,1))"))
        with launcher.start(0, "idle") as process:
            self.assertEqual(process.stdout.readline(), "idle\n")
            launcher.last_channel.shutdown(socket.SHUT_RDWR)
            self.assertEqual((process.stdout.read(), process.wait()),
                             ("plumb: rank 0: the launcher has gone; ending\n", 1))


if __name__ == "__main__":
    unittest.main()
