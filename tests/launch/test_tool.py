"""The plumb command and its info subcommand."""
import tempfile
import unittest

from harness import LIBRARY, PLUMB, SOURCE, run


class Tool(unittest.TestCase):
    def test_the_page_of_settings_is_current(self):
        self.assertEqual(run(PLUMB, "info", "--markdown").stdout,
                         (SOURCE / "docs" / "settings.md").read_text(),
                         "run `plumb info --markdown > docs/settings.md`")

    def test_info_shows_present_values_and_hides_internal_ones(self):
        result = run(PLUMB, "info", env={"PLUMB_LEASE": "1k", "PLUMB_LEEKS": "report"})
        self.assertRegex(result.stdout, r"\APlumb \d")
        self.assertIn("PLUMB_LEASE=1024 ", result.stdout)
        self.assertNotIn("PLUMB_CONTROL", result.stdout)
        self.assertIn("did you mean PLUMB_LEAKS?", result.stderr)

    def test_info_says_which_optional_parts_were_built(self):
        report = run(PLUMB, "info").stdout
        for part, module in [("libfabric", "ofi"), ("PMIx", "pmix"), ("libdw", "symbols")]:
            built = any(LIBRARY.glob(f"*_{module}.so"))
            self.assertIn(f"\n{part}: {'yes' if built else 'missing'}", report)

    def test_mistyped_words_get_a_suggestion(self):
        for words, guess in [(["inf"], "info"), (["info", "--markdwn"], "--markdown"),
                             (["simulate", "--rank=4"], "--ranks")]:
            result = run(PLUMB, *words)
            self.assertEqual(result.returncode, 2)
            self.assertIn(f"did you mean {guess}?", result.stderr)

    def test_no_number_may_be_nan(self):
        for command, flag in [(["simulate"], "--latency"), (["simulate"], "--bandwidth"),
                              (["tune"], "--seconds"), (["replay", "none"], "--timeout"),
                              (["collect", "-", "-o", "none"], "--timeout")]:
            for word in ("nan", "-NaN", "nan(1)"):
                result = run(PLUMB, *command, f"{flag}={word}")
                self.assertEqual(result.returncode, 2)
                self.assertIn(f"{flag}: {word} is not a number", result.stderr)

    def test_a_mistyped_setting_gets_one_suggestion(self):
        workloads = SOURCE / "tests" / "record" / "workloads.plumb"
        with tempfile.TemporaryDirectory() as folder:
            for words in (["algorithms"], ["simulate", "--ranks", 2],
                          ["tune", "-n", 2, "--collective", "barrier"],
                          ["replay", workloads, "--partition", "1000/1000", "--max-bytes", 64]):
                result = run(PLUMB, *words, env={"PLUMB_ALREDUCE": "ring"}, cwd=folder)
                self.assertEqual(result.stderr.count("did you mean PLUMB_ALLREDUCE?"), 1, words)

    def test_help_and_version_succeed(self):
        self.assertIn("--unsupported", run(PLUMB, "info", "--help").stdout)
        self.assertRegex(run(PLUMB, "--version").stdout, r"^plumb \(Plumb\) \d")
        self.assertEqual(run(PLUMB).returncode, 2)


if __name__ == "__main__":
    unittest.main()
