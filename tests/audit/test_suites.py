"""What a test suite needs: a report for each job, `plumb leaks`, and the GoogleTest fixture."""
import json
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from harness import PLUMB, PROGRAMS, SOURCE, plumbrun, run
from places import line_of, marked

LEAKY = PROGRAMS / "audit_leaky"
NAME = "<b>&\"]]>{0}[x](1)%0A,\n::error::\x1b\uffff"


class Suites(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        settings = {"PLUMB_LEAKS_JSON": f"{cls.folder}/all/jobs/"}
        for command in ([LEAKY], [LEAKY], [PROGRAMS / "audit_leaks", "self-callback"]):
            plumbrun(2, *command, env=settings)

    def merged(self, form: str, *reports: object) -> str:
        result = run(PLUMB, "leaks", "--format", form, "--root", SOURCE,
                     *(reports or [self.folder / "all/jobs"]))
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return str(result.stdout)

    def changed_report(self, change: Any) -> Path:
        report = json.loads(next(self.folder.glob("all/jobs/audit_leaky.*")).read_text())
        change(report)
        path = self.folder / f"{self.id()}.json"
        path.write_text(json.dumps(report))
        return path

    def test_each_job_has_its_file_and_they_merge(self) -> None:
        self.assertEqual(len(list(self.folder.glob("all/jobs/*.json"))), 3)
        self.assertIn("plumb: 18 leaks in 2 of 3 jobs\n  12 communicators on ranks 0-1 (6 each)\n"
                      "      MPI_Comm_dup in solver_setup (leaky.c:7)\n", self.merged("text"))
        self.assertEqual(json.loads(self.merged("json"))["leaked"], 18)
        self.assertEqual(run(PLUMB, "leaks", "--error", self.folder / "all/jobs").returncode, 1)

    def test_each_format_pins_a_leak_to_its_line(self) -> None:
        result = json.loads(self.merged("sarif"))["runs"][0]["results"][0]
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "tests/programs/leaky.c", "uriBaseId": "SRCROOT"},
            "region": {"startLine": 7}})
        self.assertIn("::error file=tests/programs/leaky.c,line=7,title=Leaked communicator::"
                      "Leaked 12 communicators", self.merged("github"))
        [suite] = ElementTree.fromstring(self.merged("junit"))
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "2"))
        self.assertIn("(leaky.c:7)", suite.findtext("testcase/failure", ""))

    def test_names_stay_text(self) -> None:
        def rename(report: Any) -> None:
            report["command"] = NAME
            report["groups"][0]["names"] = [NAME]
            report["groups"][0]["stack"][0].update(function=NAME, file=f"/a b/{NAME}.c")
        path = self.changed_report(rename)
        shown = NAME.replace("\n", "\\x0a").replace("\x1b", "\\x1b")
        for log in (json.loads(self.merged("sarif")), json.loads(self.merged("sarif", path))):
            self.assertEqual((log["version"], log["runs"][0]["tool"]["driver"]["name"]),
                             ("2.1.0", "Plumb"))
            # OASIS's sarif-schema-2.1.0.json, which Debian does not package.
            if schema := os.environ.get("SARIF_SCHEMA"):
                import jsonschema
                jsonschema.validate(log, json.loads(Path(schema).read_text()))
        first = log["runs"][0]["results"][0]
        self.assertIn("{{0}}\\[x\\](1)", first["message"]["text"])
        self.assertRegex(first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
                         r"\A[\w/:.%-]+\Z")
        case = ElementTree.fromstring(self.merged("junit", path))[0][0]
        self.assertEqual(case.get("name"), shown.replace("\uffff", "\\uffff"))
        lines = self.merged("github", path).split("\n")
        self.assertEqual([line[:13] for line in lines], ["::error file="] * 3 + [""])
        self.assertIn(shown.replace("%", "%25"), lines[0])

    def test_the_suppressions_that_it_writes_silence_those_leaks_and_no_others(self) -> None:
        path = self.folder / "known.supp"
        path.write_text(self.merged("suppressions"))
        settings = {"PLUMB_LEAKS": "error", "PLUMB_LEAKS_SUPPRESSIONS": str(path)}
        result = plumbrun(2, LEAKY, env=settings)
        self.assertEqual((result.returncode, result.stderr),
                         (0, "plumb: no leaks on 2 ranks (9 suppressed)\n"))
        result = plumbrun(1, PROGRAMS / "audit_wrapped_leaks", env=settings)
        self.assertEqual(result.returncode, 1)
        self.assertIn("plumb: no leak matches lines 2-4 of the suppression file\n", result.stderr)

    def test_a_file_that_is_no_report_is_named_and_the_output_is_kept(self) -> None:
        output = self.folder / "output"
        output.write_text("kept")
        bad_ranks = self.changed_report(
            lambda report: report["groups"][0]["ranks"]["runs"][0].update(width=-1)).read_text()
        path = self.folder / "bad.json"
        for text, cause in (("", "no leak report"), ("[1]", "no leak report"),
                            ('{"format":' + "[" * 10**6 + "]" * 10**6 + "}", "nested too deeply"),
                            (bad_ranks, "no set"),
                            ('{"format": "plumb-leaks", "version": 2}', "has version 2"),
                            ('{"format": "plumb-leaks", "version": 1}', "job_size")):
            path.write_text(text)
            result = run(PLUMB, "leaks", path, "-o", output)
            self.assertEqual((result.returncode, output.read_text()), (1, "kept"))
            self.assertRegex(result.stderr, rf"\Aplumb: {path}: .*{cause}.*\n\Z")

    def test_two_callers_of_deep_wrappers_are_told_apart(self) -> None:
        path = self.folder / "wrapped.json"
        report = plumbrun(1, PROGRAMS / "audit_wrapped_leaks",
                          env={"PLUMB_LEAKS_JSON": str(path)}).stderr
        for place in marked("../programs/wrapped_leaks.c", "leaked"):
            self.assertIn(f"(line {place.split(':')[1]}", report)
        self.assertEqual([len(group["stack"]) for group in json.loads(path.read_text())["groups"]],
                         [6, 6])

    def test_the_fixture_fails_the_test_that_leaked_and_gives_the_line(self) -> None:
        output = run(PROGRAMS / "audit_fixture").stdout
        self.assertRegex(output, r"1 group on rank 0\n +MPI_Comm_group in .*TestBody \(fixture.cpp:"
                         + str(line_of("fixture.cpp", "MPI_Comm_group")))
        self.assertIn("[       OK ] Solver.IsClean", output)
        self.assertIn("[  FAILED  ] 1 test", output)


if __name__ == "__main__":
    unittest.main()
