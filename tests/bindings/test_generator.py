"""The binding generator, on a chapter of two functions and on damaged tables."""
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SOURCE, run


class Generator(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tool = shutil.copytree(SOURCE / "configure-tools/bindings", self.root / "tool")
        self.output = self.root / "output"
        self.header = self.root / "chapter/api.hpp"
        self.header.parent.mkdir()
        (self.root / "src").symlink_to(SOURCE / "src")
        self.header.write_text("void Comm_free(CommHandle&);\nvoid Get_address(void*, long&);\n")

    def generate(self):
        return run(sys.executable, self.tool / "generate.py", self.root, self.output,
                   "chapter/api.hpp")

    def test_only_functions_that_no_chapter_declares_are_unsupported(self):
        self.assertEqual(self.generate().returncode, 0)
        unsupported = (self.output / "abi/unsupported.hpp").read_text()
        self.assertIn('"MPI_Send"', unsupported)
        for written in ("MPI_Comm_free", "MPI_Address", "MPI_Comm_c2f", "MPI_Wtime"):
            self.assertNotIn(f'"{written}"', unsupported)

    def times_of_files(self):
        return {path: path.stat().st_mtime_ns for path in self.output.rglob("*.*")}

    def test_a_file_whose_text_is_the_same_is_not_written_again(self):
        self.generate()
        before = self.times_of_files()
        self.assertGreater(len(before), 10)
        self.header.write_text(self.header.read_text() + "// A comment.\n")
        self.generate()
        self.assertEqual(self.times_of_files(), before)

    def assert_refused(self, table, text, complaint):
        (self.tool / table).write_text(text)
        result = self.generate()
        self.assertEqual(result.returncode, 1)
        self.assertIn(complaint, result.stderr)

    def test_a_bad_constant_is_named(self):
        for text, complaint in [("MPI_A 1 2 3", "the row 'MPI_A 1 2 3' is in no section"),
                                ("[enum a]\nMPI_A 1 2", "MPI_A needs a cell for each of"),
                                ("[enum a]\nMPI_A 1 2 ?", "cannot read the cell '?' of MPI_A")]:
            self.assert_refused("constants.txt", text, complaint)

    def test_a_bad_method_is_named(self):
        for word, complaint in [("Fly", "the method Fly of Op names no function"),
                                ("Free=", "cannot read the method 'Free=' of Op")]:
            self.assert_refused("mpich_cxx.txt", f"[class Op Op Op]\n{word}", complaint)

    def test_a_bad_row_is_named(self):
        for row, complaint in [("MPI_A(int)", "cannot read the parameter 'int' of MPI_A"),
                               ("MPI_A() quick", "cannot read the row 'MPI_A() quick'"),
                               ("MPI_A(@MPI_B)", "@MPI_B names no row"),
                               ("MPI_A()\nMPI_A()", "MPI_A has two rows"),
                               ("MPI_A(char* text)", "text needs fortran=own")]:
            self.assert_refused("functions.txt", row, complaint)


if __name__ == "__main__":
    unittest.main()
