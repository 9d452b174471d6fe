"""The installed tree and the Debian package, each used far from where it was made."""
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, PROGRAMS, SOURCE, run


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def setUpModule():
    global FOLDER, PREFIX
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    FOLDER = Path(folder.name).resolve()
    succeed("cmake", "--install", BUILD, "--prefix", FOLDER / "first", "--strip")
    PREFIX = (FOLDER / "first").rename(FOLDER / "moved")


def build_project(source, name, *flags):
    succeed("cmake", "-G", "Ninja", "-S", source, "-B", FOLDER / name, *flags)
    succeed("cmake", "--build", FOLDER / name)
    return FOLDER / name


def check_jobs_run_on(test, prefix):
    plumbrun = prefix / "bin" / "plumbrun"
    program = PROGRAMS / "openmpi" / "with_rpath"
    test.assertEqual(succeed(plumbrun, "-n", 2, program, 2), "on Plumb\n" * 2)
    test.assertIn(f"{prefix}/lib/plumb/libmpi.so.40", succeed(plumbrun, "-n", 1, "ldd", program))


def check_leaks_are_reported(test, prefix):
    has_libdw = (prefix / "lib" / "plumb" / "plumb_symbols.so").exists()
    for abi in ("openmpi", "mpich", "standard"):
        succeed(prefix / "bin" / "plumbcc", f"--abi={abi}", "-g",
                SOURCE / "tests" / "programs" / "leaky.c", "-o", FOLDER / "leaky")
        report = run(prefix / "bin" / "plumbrun", "-n", 2, "--leaks", FOLDER / "leaky").stderr
        test.assertIn("leaky.c:7" if has_libdw else "leaky", report)


class Tree(unittest.TestCase):
    def test_jobs_run_on_the_moved_library(self):
        check_jobs_run_on(self, PREFIX)

    def test_it_shadows_nothing_and_is_small(self):
        self.assertEqual({path.name for path in (PREFIX / "lib").iterdir()},
                         {"plumb", "cmake", "pkgconfig"})
        self.assertTrue(all(path.name.startswith("plumb") for path in (PREFIX / "bin").iterdir()))
        self.assertLess(sum(path.lstat().st_size for path in PREFIX.rglob("*")), 25e6)

    def test_no_file_names_the_build(self):
        naming = run("grep", "-rlF", "-e", f"{BUILD}/lib", "-e", f"{BUILD}/bin", "-e",
                     FOLDER / "first", PREFIX)
        self.assertEqual(naming.stdout, "")

    def test_a_program_of_each_abi_gets_a_leak_report(self):
        check_leaks_are_reported(self, PREFIX)

    def test_find_package_mpi_finds_plumb_and_ctest_runs_on_it(self):
        source = FOLDER / "user"
        source.mkdir()
        shutil.copy(Path(__file__).with_name("mpi_project.cmake"), source / "CMakeLists.txt")
        shutil.copy(SOURCE / "tests" / "programs" / "which_library.c", source)
        build = build_project(source, "user_build", f"-DMPI_HOME={PREFIX}/lib/plumb")
        self.assertIn("0 tests failed out of 2", succeed("ctest", "--test-dir", build))

    def test_the_examples_build_with_find_package_and_leave_nothing_behind(self):
        build = build_project(PREFIX / "share" / "doc" / "plumb" / "docs" / "example", "example",
                              f"-DCMAKE_PREFIX_PATH={PREFIX}", "-DCMAKE_CXX_FLAGS=-Wall -Werror")
        for example, output in [
                ("leak_check", r"\A100 sums of 2, and nothing left behind\n\Z"),
                ("pin_best", r"(?s)ring can serve .*\nring takes .*\npinned \w+.* in place of "),
                ("halo", r"\Atotal heat on 2 ranks: 200\.000\n\Z")]:
            with self.subTest(example):
                self.assertRegex(
                    succeed(PREFIX / "bin" / "plumbrun", "-n", 2, "--valgrind", build / example),
                    output)

    def test_pkg_config_gives_the_device_library(self):
        flags = succeed("pkg-config", "--cflags", "--libs", "plumb",
                        env={"PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig"}).split()
        succeed("c++", "-std=c++20", SOURCE / "docs" / "example" / "halo.cpp", *flags, "-o",
                FOLDER / "halo")
        self.assertIn("total heat on 1 ranks: 100.000", succeed(FOLDER / "halo"))
        self.assertIn("did you mean PLUMB_LEASE?",
                      run(FOLDER / "halo", env={"PLUMB_LEESE": "1"}).stderr)

    def test_the_benchmark_of_the_device_library_runs(self):
        table = succeed(SOURCE / "bench" / "run", "device", "--ranks", 1, "--plumbrun",
                        PREFIX / "bin" / "plumbrun")
        self.assertRegex(table, r"\nround trip of 8 bytes( +\d+\.\d+){3}\n")

    def test_man_pages_describe_the_flags(self):
        for tool, flag in [("plumbrun", "leaks"), ("plumb", "unsupported"), ("plumbcc", "showme")]:
            page = (PREFIX / "share" / "man" / "man1" / f"{tool}.1").read_text()
            self.assertIn(f"\\-\\-{flag}", page)


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "making the package needs dpkg-dev")
class Package(unittest.TestCase):
    def test_it_names_its_dependencies_and_runs_wherever_it_is_unpacked(self):
        succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", FOLDER / "package")
        (package,) = (FOLDER / "package").glob("plumb_*.deb")
        dependencies = succeed("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libhwloc", dependencies)
        self.assertNotIn("openmpi", dependencies)
        succeed("dpkg-deb", "--extract", package, FOLDER / "unpacked")
        check_jobs_run_on(self, FOLDER / "unpacked" / "usr")
        check_leaks_are_reported(self, FOLDER / "unpacked" / "usr")


if __name__ == "__main__":
    unittest.main()
