"""The set-up scripts, in a copy of their folder and with stand-ins for the commands they run."""
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import SOURCE, run


class Scripts(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        for name in ("configure-tools", "build/release", "bin"):
            (self.root / name).mkdir(parents=True)
        for name in ("setup.sh", "test"):
            shutil.copy(SOURCE / "configure-tools" / name, self.root / "configure-tools")
        self.stand_in("dpkg-query", "echo installed")
        self.stand_in("apt-get", 'echo "apt-get $*" >&2')
        self.stand_in("sudo", 'exec "$@"')
        self.stand_in("cmake", "true")
        self.stand_in("ctest", 'echo "ctest $*"')
        self.stand_in("df", "echo; echo disk 9999 0 9999")
        self.stand_in("time", 'echo 1000 >"$4"')

    def stand_in(self, name, script):
        (self.root / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.root / "bin" / name).chmod(0o755)

    def run_tests(self, *flags):
        return run(self.root / "configure-tools" / "test", "--preset", "release", *flags,
                   env={"PATH": f"{self.root}/bin:{os.environ['PATH']}"})

    def assert_fails(self, text, *flags):
        result = self.run_tests(*flags)
        self.assertEqual(result.returncode, 1)
        self.assertIn(text, result.stderr)

    def test_only_missing_packages_are_installed(self):
        self.assertEqual(self.run_tests().stderr, "")
        self.stand_in("dpkg-query", '[ "$4" = hpcc ] && echo not-installed || echo installed')
        self.assertRegex(self.run_tests().stderr, r"apt-get install( -\S+)* hpcc\n")

    def test_a_partition_takes_every_nth_test(self):
        self.assertIn("--tests-information 2,,3", self.run_tests("--partition", "2/3").stdout)
        for share in ("0/3", "4/3", "1/0", "half"):
            self.assert_fails("K from 1 to N", "--partition", share)

    def test_a_full_disk_is_named(self):
        self.stand_in("df", "echo; echo disk 9999 9990 9")
        self.assert_fails("9 MiB of disk are free")

    def test_a_compiler_over_its_memory_fails_the_run(self):
        self.stand_in("time", 'echo 1100000 >"$4"')
        self.assert_fails("a compiler passed 1024 MiB")

    def test_a_failure_to_configure_or_of_a_test_fails_the_run(self):
        self.stand_in("ctest", "exit 8")
        self.assert_fails("release: tests failed")
        self.stand_in("ctest", "true")
        self.stand_in("cmake", "echo '-- No PMIx'; echo broken >&2; exit 1")
        self.assert_fails("broken")


if __name__ == "__main__":
    unittest.main()
