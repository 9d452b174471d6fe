"""The program of tests/random on pretend hosts, with a few seeds."""
import unittest

from cluster import on_hosts, skip_without_namespaces
from harness import PROGRAMS


class RandomProgram(unittest.TestCase):
    def check(self, layout: str, provider: str, seed: int, steps: int, threads: int = 1) -> None:
        result = on_hosts(layout, PROGRAMS / "random_program", seed, steps, threads,
                          OFI_PROVIDER=provider)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_every_byte_arrives_between_two_hosts(self) -> None:
        self.check("1,1", "tcp", seed=7, steps=250)

    def test_every_byte_arrives_on_uneven_hosts(self) -> None:
        self.check("2,1", "net", seed=8, steps=120)

    def test_every_byte_arrives_between_hosts_with_threads(self) -> None:
        self.check("1,1", "net", seed=9, steps=60, threads=3)


if __name__ == "__main__":
    skip_without_namespaces()
    unittest.main()
