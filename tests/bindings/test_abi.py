"""Plumb's libraries against the system's Open MPI: names, object sizes and dependencies."""
import re
import sysconfig
import unittest
from pathlib import Path

from harness import LIBRARY, SOURCE, run

SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
HEADER = (SYSTEM / "openmpi/include/mpi.h").read_text()
PREDEFINED = set(re.findall(r"extern struct ompi_predefined_\w+ (\w+);", HEADER))
# Open MPI also exports its internals. These patterns choose what programs can import.
PUBLIC = {
    "libmpi": r"P?MPIX?_\w+|OMPI_(C_MPI_\w+|Affinity_str)|mpi_\w+|ompi_op_set_cxx_callback",
    "libmpi_mpifh": r"P?MPIX?_\w+|p?mpix?_\w+|ompix?_\w+_f",
    "libmpi_cxx": r"_ZN3MPI\w+|_ZT[VIS]N3MPI(8Datatype|3Win)E|ompi_mpi_cxx_(op|grequest)_\w+",
}


def symbols(library, which="--defined-only"):
    """Maps each dynamic symbol to its type and size."""
    listing = run("nm", "--dynamic", "--extern-only", "--portability", which, library)
    assert listing.returncode == 0, listing.stderr
    rows = [line.split() for line in listing.stdout.splitlines()]
    return {row[0]: (row[1], int(row[3], 16) if len(row) > 3 else 0) for row in rows}


def ours(name):
    return symbols(LIBRARY / f"{name}.so.40")


def theirs(name):
    exported = symbols(SYSTEM / f"{name}.so.40")
    return {symbol: (kind, size) for symbol, (kind, size) in exported.items()
            if (re.fullmatch(PUBLIC[name], symbol) or symbol in PREDEFINED)
            # A C++ program has its own copy of each inline function.
            and not (name == "libmpi_cxx" and kind == "W")}


class Abi(unittest.TestCase):
    def test_every_public_symbol_of_open_mpi_is_exported(self):
        for name in PUBLIC:
            with self.subTest(name):
                self.assertGreater(len(theirs(name)), 90)
                self.assertEqual(theirs(name).keys() - ours(name).keys(), set())

    def test_every_object_has_the_size_that_programs_reserve_for_it(self):
        for name in PUBLIC:
            sizes = {symbol: size for symbol, (kind, size) in theirs(name).items()
                     if kind in "BDRV"}
            exported = ours(name)
            with self.subTest(name):
                self.assertEqual({symbol: exported[symbol][1] for symbol in sizes}, sizes)

    def test_the_library_sees_a_programs_copy_of_each_predefined_object(self):
        library = LIBRARY / "libmpi.so.40"
        self.assertNotIn("SYMBOLIC", run("readelf", "--dynamic", library).stdout)
        relocated = set(run("readelf", "--wide", "--relocs", library).stdout.split())
        self.assertEqual((PREDEFINED & ours("libmpi").keys()) - relocated, set())

    def test_each_function_is_a_weak_alias_of_its_profiling_name(self):
        exported = ours("libmpi")
        table = (SOURCE / "configure-tools/bindings/functions.txt").read_text()
        for name in re.findall(r"^(MPI\w+)\(", table, re.MULTILINE):
            self.assertEqual((name, exported[name][0], exported[f"P{name}"][0]), (name, "W", "T"))

    def test_nothing_else_is_exported(self):
        allowed = {
            "libmpi": PUBLIC["libmpi"] + r"|ompi_(mpi|request|message)_\w+|plumb_\w+",
            "libmpi_mpifh": PUBLIC["libmpi_mpifh"],
            "libmpi_cxx": r"_Z(N|NK|T[VIS]N)3MPI\w+|ompi_mpi_cxx_\w+",
        }
        for name, pattern in allowed.items():
            self.assertEqual([each for each in ours(name) if not re.fullmatch(pattern, each)], [])

    def test_the_mpi_f08_library_finds_all_that_it_imports(self):
        imports = symbols(SYSTEM / "libmpi_usempif08.so.40", "--undefined-only")
        needed = {symbol for symbol in imports if "mpi" in symbol.lower()}
        self.assertGreater(len(needed), 300)
        self.assertEqual(needed - ours("libmpi").keys() - ours("libmpi_mpifh").keys(), set())

    def test_no_library_that_leaks_or_loads_slowly_is_linked(self):
        for name in PUBLIC:
            loaded = run("ldd", LIBRARY / f"{name}.so.40", env={"LD_LIBRARY_PATH": ""}).stdout
            self.assertIn("libc.so", loaded)
            self.assertNotRegex(loaded, r"libopen-(pal|rte)|libfabric|libpmix|libdw")


if __name__ == "__main__":
    unittest.main()
