"""The ranks' standard streams."""
import signal
import subprocess
import unittest

from harness import PLUMBRUN, plumbrun
from jobs import running, status_field, survivors


class Streams(unittest.TestCase):
    def test_only_one_rank_reads_standard_input(self):
        script = ["sh", "-c", "echo $PLUMB_RANK $(cat)"]
        for flags, expected in [([], ["0 text", "1"]), (["--stdin", 1], ["0", "1 text"]),
                                (["--stdin", "none"], ["0", "1"])]:
            result = plumbrun(2, *flags, *script, stdin="text")
            self.assertEqual(sorted(result.stdout.splitlines()), expected)

    def test_lines_written_in_pieces_stay_whole(self):
        script = "for i in $(seq 300); do printf a$PLUMB_RANK; printf b; echo $PLUMB_RANK; done"
        self.assertEqual(sorted(plumbrun(4, "sh", "-c", script).stdout.splitlines()),
                         [f"a{rank}b{rank}" for rank in range(4) for _ in range(300)])

    def test_lines_longer_than_any_buffer_stay_whole(self):
        script = "head -c 300000 /dev/zero | tr '\\0' $PLUMB_RANK; echo"
        found = sorted(plumbrun(3, "sh", "-c", script).stdout.splitlines())
        self.assertEqual([(set(line), len(line)) for line in found],
                         [({rank}, 300000) for rank in "012"])

    def test_one_ranks_bytes_pass_unchanged(self):
        data = bytes(range(256)) * 999 + b"no end"
        result = subprocess.run([PLUMBRUN, "-n", "1", "cat"], input=data, capture_output=True,
                                timeout=120)
        self.assertEqual(result.stdout, data)

    def test_a_prompt_appears_before_its_answer(self):
        with running("-n", 1, "sh", "-c", "printf 'name? '; read -r name; echo $name") as job:
            self.assertEqual(job.stdout.read(6), "name? ")
            self.assertEqual(job.communicate("Ada\n", timeout=120)[0], "Ada\n")

    def test_an_unfinished_line_does_not_silence_other_ranks(self):
        with running("-n", 1, "sh", "-c", "printf wait; exec sleep 300", ":",
                     "--stdin", 1, "-n", 1, "head", "-n", 1) as job:
            self.assertEqual(job.stdout.read(4), "wait")
            print("other", file=job.stdin, flush=True)
            self.assertEqual(job.stdout.read(7), "\nother\n")

    def test_output_can_be_tagged_and_merged(self):
        script = ["sh", "-c", "echo a; echo b >&2"]
        result = plumbrun(1, "--tag-output", *script)
        self.assertEqual((result.stdout, result.stderr), ("[1,0]<stdout>:a\n", "[1,0]<stderr>:b\n"))
        self.assertEqual(plumbrun(1, "--merge-stderr-to-stdout", *script).stdout, "a\nb\n")

    def test_a_closed_pipe_ends_the_job_quietly(self):
        with running("-n", 2, "yes") as job:
            job.stdout.readline()
            job.stdout.close()
            self.assertEqual((job.wait(120), job.stderr.read()), (128 + signal.SIGPIPE, ""))

    def test_a_full_disk_fails_the_job(self):
        with open("/dev/full", "w") as full, running("-n", 1, "echo", stdout=full) as job:
            self.assertEqual(job.wait(120), 1)
            self.assertIn("No space left", job.stderr.read())

    def test_a_reader_that_stalls_holds_the_ranks_back_but_not_a_signal(self):
        with running("-n", 1, "sh", "-c", "echo $$ >&2; exec yes") as job:
            rank = int(job.stderr.readline())
            job.stdout.read(1 << 20)
            with open(f"/proc/{rank}/io") as counts:
                written = dict(line.split() for line in counts)["wchar:"]
            self.assertLess(int(written), 4 << 20)
            supervisor = status_field(rank, "PPid")
            job.terminate()
            self.assertEqual(job.wait(120), 128 + signal.SIGTERM)
            self.assertEqual(survivors([rank, supervisor]), [])


if __name__ == "__main__":
    unittest.main()
