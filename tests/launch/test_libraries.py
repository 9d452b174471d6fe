"""Programs get Plumb's library however they were linked."""
import shlex
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, LIBRARY, PLUMB, SANITIZED, SOURCE, plumbrun, run
from jobs import OPENMPI

WHICH_LIBRARY = SOURCE / "tests" / "programs" / "which_library.c"
uninstrumented = unittest.skipIf(SANITIZED, "the program would lack the sanitizer's library")


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compile(self, compiler, output, *words, source=""):
        result = run(compiler, *words, "-o", output, stdin=source, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.folder / output

    def assert_on_plumb(self, result, count):
        self.assertEqual((result.returncode, result.stdout), (0, "on Plumb\n" * count),
                         result.stderr)


class Redirection(InFolder):
    def test_a_program_built_for_open_mpi_runs_on_plumb(self):
        self.assert_on_plumb(plumbrun(3, OPENMPI / "which_library", 3), 3)

    def test_an_rpath_is_overridden_even_under_a_wrapper(self):
        self.assert_on_plumb(plumbrun(2, "sh", "-c", '"$0" 2; "$0" 2', OPENMPI / "with_rpath"), 4)

    @uninstrumented
    def test_the_rpath_of_a_python_extension_is_overridden(self):
        script = ("import ctypes, sys; words = (ctypes.c_char_p * 3)(b'', b'2');"
                  "sys.exit(ctypes.CDLL(sys.argv[1]).main(2, words))")
        extension = OPENMPI / "with_rpath.so"
        self.assert_on_plumb(plumbrun(2, sys.executable, "-c", script, extension), 2)

    def test_a_library_with_much_thread_local_storage_still_loads(self):
        self.compile("cc", "libbig.so", "-shared", "-fPIC", "-ftls-model=initial-exec", "-xc", "-",
                     source="__thread char big[99999] = {4}; int first(void) { return *big; }")
        program = self.compile("cc", "big", "-xc", "-", "-L.", "-lbig", "-Wl,-rpath,$ORIGIN",
                               source="int first(void); int main(void) { return first() - 4; }")
        result = plumbrun(1, program)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_library_that_plumb_cannot_serve_is_refused_once_by_name(self):
        self.compile("cc", "libmpi.so.20", "-shared", "-xc", "-", source="int init() { return 0; }")
        program = self.compile("cc", "other", "-xc", "-", "-L.", "-l:libmpi.so.20",
                               "-Wl,-rpath,$ORIGIN", source="int init(); int main() { init(); }")
        self.assertEqual(plumbrun(1, program).returncode, 0)
        result = plumbrun(4, program)
        self.assertEqual((result.returncode, result.stderr.count("libmpi.so.20")), (127, 1))
        self.assertIn("needs libmpi.so.20, whose ABI Plumb does not serve", result.stderr)

    def test_probing_for_another_mpi_that_is_absent_is_silent(self):
        result = plumbrun(2, sys.executable, "-c",
                          "import ctypes\ntry: ctypes.CDLL('libmpi.so.1')\nexcept OSError: pass")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


@uninstrumented
class ThreeAbis(InFolder):
    ABIS = ("openmpi", "mpich", "standard")

    def mixed_job(self, source):
        """The words that start one rank of each ABI."""
        words = []
        for abi in self.ABIS:
            program = self.compile(BUILD / "bin" / "plumbcc", abi, f"--abi={abi}", "-g", source)
            words += [":", "-n", 1, program]
        return words[3:]

    def test_one_job_mixes_them_and_is_audited_recorded_and_tuned(self):
        job = self.mixed_job(SOURCE / "tests" / "programs" / "leaky.c")
        tuning = self.folder / "tuning.toml"
        tuning.write_text('version = 1\n[[rule]]\ncollective = "barrier"\nalgorithm = "knomial"\n')
        result = plumbrun(1, "--leaks", "--check=strict", "--record", self.folder / "calls", *job,
                          env={"PLUMB_TUNING": str(tuning)})
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("13 leaks at finalize, in a job of 3 ranks", result.stderr)
        self.assertEqual(result.stderr.count("leaky.c:7"), len(self.ABIS), result.stderr)
        self.assertRegex(run(PLUMB, "show", self.folder / "calls").stdout, "barrier.*knomial")

    def test_an_rpath_to_another_library_of_the_same_name_is_overridden(self):
        (self.folder / "other").mkdir()
        for abi, library in [("mpich", "libmpi.so.12"), ("mpich", "libmpich.so.12"),
                             ("standard", "libmpi_abi.so.1")]:
            self.compile("cc", f"other/{library}", "-shared", "-xc", "-", source="int nothing;")
            program = self.compile("cc", "with_rpath", f"-I{LIBRARY}/include/{abi}", WHICH_LIBRARY,
                                   LIBRARY / library,
                                   "-Wl,--disable-new-dtags,-rpath,$ORIGIN/other")
            with self.subTest(library):
                self.assert_on_plumb(plumbrun(2, program, 2), 2)
        self.assert_on_plumb(plumbrun(1, "--valgrind", program, 1), 1)

    def test_an_unknown_abi_is_named(self):
        result = run(BUILD / "bin" / "plumbcc", "--abi=lam", "a.c")
        self.assertEqual((result.returncode, result.stderr),
                         (2, "plumbcc: --abi must be openmpi, mpich or standard, not 'lam'\n"))


class Wrappers(InFolder):
    @uninstrumented
    def test_a_program_from_plumbcc_needs_no_launcher(self):
        self.compile(BUILD / "bin" / "plumbcc", "a b.o", "-c", WHICH_LIBRARY)
        self.assert_on_plumb(run(self.compile(BUILD / "bin" / "plumbcc", "c", "a b.o"), 1), 1)

    @uninstrumented
    def test_a_program_from_plumbcxx_needs_no_launcher(self):
        program = self.compile(BUILD / "bin" / "plumbcxx", "cxx", "-xc++", WHICH_LIBRARY)
        self.assert_on_plumb(run(program, 1), 1)

    @uninstrumented
    def test_a_program_from_plumbfort_needs_no_launcher(self):
        source = """use mpi_f08
            character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
            call MPI_Init()
            call MPI_Get_library_version(version, length)
            print '(2a)', 'on ', version(1:5)
            call MPI_Finalize()
            end"""
        (self.folder / "f.f90").write_text(source)
        self.assert_on_plumb(run(self.compile(BUILD / "bin" / "plumbfort", "f", "f.f90")), 1)

    @uninstrumented
    def test_cmake_finds_plumb_for_all_three_languages(self):
        (self.folder / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
            project(three C CXX Fortran)
            find_package(MPI REQUIRED)
            message(STATUS "got ${MPI_Fortran_COMPILER} ${MPI_mpi_mpifh_LIBRARY}")""")
        result = run("cmake", "-G", "Ninja", "-B", "build", f"-DMPI_HOME={LIBRARY}",
                     cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"got \S+/lib/plumb/bin/mpif\S+ \S+/lib/plumb/libmpi_mpifh")

    def test_the_tools_have_all_their_usual_names(self):
        for name in "mpirun mpiexec mpicc mpicxx mpic++ mpiCC mpifort mpif90 mpif77".split():
            self.assertIn("(Plumb)", run(LIBRARY / "bin" / name, "--version").stdout)

    def test_the_command_can_be_shown_instead_of_run(self):
        def shown(*words):
            result = run(BUILD / "bin" / "plumbcc", *words, env={"PLUMB_CC": "ccache clang"})
            return shlex.split(result.stdout)

        compiling, linking = shown("--showme:compile"), shown("-showme:link")
        self.assertEqual((linking[0], linking[-1]), (f"-L{LIBRARY.resolve()}", "-lmpi"))
        self.assertEqual(shown("-show", "it's.c"),
                         ["ccache", "clang", "it's.c", *compiling, *linking])
        self.assertEqual(shown("-show", "-c", "a.c"), ["ccache", "clang", "-c", "a.c", *compiling])


if __name__ == "__main__":
    unittest.main()
