"""What Plumb's libraries export and load, and those for Open MPI against the system's own.

test_constants.py compares the others with their originals.
"""
import re
import unittest
from pathlib import Path

from harness import BUILD, LIBRARY, run
from libraries import SYSTEM, object_sizes, symbols

HEADER = (SYSTEM / "openmpi/include/mpi.h").read_text()
PREDEFINED = set(re.findall(r"extern struct ompi_predefined_\w+ (\w+);", HEADER))
# Open MPI also exports its internals. These patterns choose what programs can import.
PUBLIC = {
    "libmpi": r"P?MPIX?_\w+|OMPI_(C_MPI_\w+|Affinity_str)|mpi_\w+|ompi_op_set_cxx_callback",
    "libmpi_mpifh": r"P?MPIX?_\w+|p?mpix?_\w+|ompix?_\w+_f",
    "libmpi_cxx": r"_ZN3MPI\w+|_ZT[VIS]N3MPI(8Datatype|3Win)E|ompi_mpi_cxx_(op|grequest)_\w+",
}
CXX = r"_Z(N|NK|T[VIS]N)3MPI\w+"
MPICH = {
    "": r"P?MPIX?_\w+|MPIR_(Dup_fn|F08_MPI_STATUS(ES)?_IGNORE_OBJ)|plumb_\w+",
    "fort": r"P?MPIX?_\w+|p?mpix?r?_\w+|MPIR_F\w+|__mpi_\w+_MOD_\w+|mpi(priv.|fcmb.|rinitf)_",
    "cxx": CXX,
}
# All of Plumb's libraries, and what each may export.
ALLOWED = {
    "libmpi.so.40": PUBLIC["libmpi"] + r"|ompi_(mpi|request|message)_\w+|plumb_\w+",
    "libmpi_mpifh.so.40": PUBLIC["libmpi_mpifh"],
    "libmpi_cxx.so.40": CXX + r"|ompi_mpi_cxx_\w+",
    "libmpi_abi.so.1": r"P?MPI_\w+|plumb_\w+",
    **{f"{stem}{language}.so.12": pattern
       for stem in ("libmpi", "libmpich") for language, pattern in MPICH.items()},
}
FRONTS = {"libmpi.so.40": "openmpi", "libmpi.so.12": "mpich", "libmpich.so.12": "mpich",
          "libmpi_abi.so.1": "standard"}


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
            sizes = object_sizes(theirs(name))
            exported = ours(name)
            with self.subTest(name):
                self.assertEqual({symbol: exported[symbol][1] for symbol in sizes}, sizes)

    def test_the_library_sees_a_programs_copy_of_each_predefined_object(self):
        library = LIBRARY / "libmpi.so.40"
        self.assertNotIn("SYMBOLIC", run("readelf", "--dynamic", library).stdout)
        relocated = set(run("readelf", "--wide", "--relocs", library).stdout.split())
        self.assertEqual((PREDEFINED & ours("libmpi").keys()) - relocated, set())

    def test_each_function_is_a_weak_alias_of_its_profiling_name(self):
        for library, abi in FRONTS.items():
            exported = symbols(LIBRARY / library)
            header = (BUILD / "generated/abi" / abi / "include/mpi.h").read_text()
            names = re.findall(r"^\w+ (MPIX?_\w+)\(", header, re.MULTILINE)
            self.assertGreater(len(names), 480)
            for name in names:
                self.assertEqual((library, name, exported[name][0], exported[f"P{name}"][0]),
                                 (library, name, "W", "T"))

    def test_nothing_else_is_exported(self):
        self.assertEqual({path.name for path in LIBRARY.glob("libmpi*.so.*")}, ALLOWED.keys())
        for library, pattern in ALLOWED.items():
            exported = symbols(LIBRARY / library)
            self.assertEqual([each for each in exported if not re.fullmatch(pattern, each)], [])

    def test_the_mpi_f08_library_finds_all_that_it_imports(self):
        imports = symbols(SYSTEM / "libmpi_usempif08.so.40", "--undefined-only")
        needed = {symbol for symbol in imports if "mpi" in symbol.lower()}
        self.assertGreater(len(needed), 300)
        self.assertEqual(needed - ours("libmpi").keys() - ours("libmpi_mpifh").keys(), set())

    def test_no_library_that_leaks_or_loads_slowly_is_linked(self):
        for library in ALLOWED:
            loaded = run("ldd", LIBRARY / library, env={"LD_LIBRARY_PATH": ""}).stdout
            self.assertIn("libc.so", loaded)
            self.assertNotRegex(loaded, r"libopen-(pal|rte)|libfabric|libpmix|libdw|libuc[mpst]")
            # mpi4py tells the ABI from the symbols of a library and of all that it loads.
            needed = re.findall(r"libmpi\S+ => (\S+)", loaded)
            self.assertTrue(all(LIBRARY.samefile(Path(path).parent) for path in needed), loaded)
            self.assertEqual(len(needed), 0 if library in FRONTS else 1, loaded)


if __name__ == "__main__":
    unittest.main()
