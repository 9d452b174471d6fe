"""Bad collections, bad partitions, and output that cannot be written."""
import unittest

from harness import PLUMB
from recordings import WORKLOADS, InFolder


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def sealed(body):
    checksum = 0xcbf29ce484222325
    for byte in body:
        checksum = (checksum ^ byte) * 0x100000001b3 % 2**64
    return b"PLUMBREC\1" + number(len(body)) + body + number(checksum)


def allreduce(ranks, nodes, size):
    fields = [0, 3, ranks, nodes, ranks // nodes, ranks // nodes, 1, 1, 0, size, size, 8,
              0, 0, 0, 0, 2, 1, 0, 0, 0, 0]
    entry = b"".join(map(number, fields))
    return sealed(bytes(4) + number(len(entry)) + entry + b"\1\1")


class Files(InFolder):
    def test_a_bad_file_is_refused_with_its_name_and_the_cause(self):
        good = WORKLOADS.read_bytes()
        damaged = good[:100] + bytes([good[100] ^ 1]) + good[101:]
        for contents, cause in [
                (b"", "it is empty"), (good[:5], "truncated"), (good[:1000], "truncated"),
                (good[:-1], "truncated"), (b"version = 1\n", "not a collection"),
                (b"PLUMBREC\2" + good[9:], "its version is 2"), (damaged, "checksum"),
                (good + good, "follow its end"),
                (b"PLUMBREC\1" + number(1 << 60), "past the limit"),
                (allreduce(1 << 40, 1, 8), "number of ranks is 1099511627776, past the limit"),
                (allreduce(5, 2, 8), "5 ranks cannot lie")]:
            (self.folder / "bad").write_bytes(contents)
            self.assertRegex(self.plumb("show", "bad", status=1).stderr, f"bad: .*{cause}")

    def test_a_file_past_the_limit_is_refused_unread(self):
        with open(self.folder / "huge", "wb") as file:
            file.truncate(1 << 36)
        self.assertRegex(self.plumb("replay", "huge", status=1).stderr, "huge: .* the limit of")

    def test_a_vast_call_is_replayed_scaled_down(self):
        (self.folder / "vast").write_bytes(allreduce(1 << 20, 1 << 14, 1 << 50))
        result = self.plumb("replay", "vast", "--max-bytes", 300, "--max-ranks", 7,
                            "--mode", "algorithms", "--algorithm", "two_level")
        self.assertIn("Replayed 1 case of 1 entry: 0 failed", result.stdout)

    def test_missing_input_is_named(self):
        self.assertIn("none: No such file", self.plumb("show", "none", status=1).stderr)
        self.assertIn("has no .plumb file", self.plumb("show", ".", status=1).stderr)

    def test_a_partition_must_be_one_of_its_parts(self):
        for partition in ["0/3", "4/3", "1/0", "2", "1/2/3", "a/b", "1/" + "9" * 30]:
            for words in (["replay", WORKLOADS], ["collect", "-", "-o", "out"]):
                result = self.plumb(*words, "--partition", partition, status=1, stdin="true")
                self.assertIn(f"--partition {partition} is not K/N", result.stderr)

    def test_a_failed_or_killed_write_leaves_the_old_file_whole(self):
        old = self.folder / "out"
        old.write_text("old")
        script = 'ulimit -c 0; ulimit -f 1; "$0" merge -o out "$1" || exit 7'
        result = self.plumb("-c", f'trap "" XFSZ; {script}', PLUMB, WORKLOADS, program="sh",
                            status=7)
        self.assertIn("cannot write out: File too large", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [old])
        self.plumb("-c", script, PLUMB, WORKLOADS, program="sh", status=7)
        self.assertEqual(old.read_text(), "old")

    def test_the_committed_collection_is_small_and_survives_a_rewrite(self):
        self.assertLess(WORKLOADS.stat().st_size, 1_000_000)
        self.plumb("merge", "-o", "copy", WORKLOADS)
        self.assertEqual((self.folder / "copy").read_bytes(), WORKLOADS.read_bytes())


if __name__ == "__main__":
    unittest.main()
