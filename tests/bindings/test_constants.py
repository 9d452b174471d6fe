"""Plumb's headers and libraries for MPICH's ABI and the standard's, against the real ones."""
import ctypes
import re
import tempfile
import unittest

from harness import BUILD, LIBRARY, SOURCE
from libraries import DEBIAN_MPICH_HEADERS, SYSTEM, mpich5, object_sizes, output_of, symbols

CONSTANT = r"MPI_[A-Z][A-Z0-9_]+"
# Names of this form that are not the standard's constants.
NOT_CONSTANTS = r"MPI_(\w+_FMT_\w+_SPEC|T_\w+_INVALID|\w+_DEFINED)"
TYPES = ("Aint Count Offset Comm Datatype Errhandler File Group Info Message Op Request Session "
         "Win Status T_enum T_cvar_handle T_pvar_handle T_pvar_session T_event_registration "
         "T_event_instance T_cb_safety T_source_order").split()
LAYOUT = [*(f"{measure}(MPI_{name})" for name in TYPES for measure in ("sizeof", "_Alignof")),
          *(f"offsetof(MPI_Status, MPI_{member})" for member in ("SOURCE", "TAG", "ERROR"))]
# MPICH's extensions that Plumb leaves out, so that a program which looks for one finds it missing.
LEFT_OUT = (r"p?mpixr?_(async|comm|grequest|info_set_hex|request_is|st\w+_progress|stream|"
            r"threadcomm|type_iov)\w*|\w+_x|\w+_MOD_\w*stream\w*|QMPI_\w+|"
            # Only C has these.
            r"(?-i:p?mpi\w*_(enqueue|delete_error)\w*|P?MPIX_[A-Z]+_ENQUEUE)")
# What only MPICH's own libraries use of one another, or of themselves.
INTERNAL = (r"_init|_fini|MPII_\w+|MPIR_(Err|C|Call|Grequest|fortran)_\w+|mpirinitc_*|\w+_cdesc|"
            r"__mpi_c_interface\w+|_ZN3MPI16Register_datarep\w+|pmpi\w+_fn(_null)?_*")
# The bytes that hold each object's value, which come after a C++ object's virtual table.
VALUE_PLACES = {r"__mpi_f08_compile_constants\w+": {4: (0, 4)}, r"\w+___vtab_\w+": {56: (0, 16)},
                r"_ZN3MPI\w+": {4: (0, 4), 8: (0, 8), 16: (8, 4)}}


def compiled(header, *flags, **options):
    """What GCC prints for a program that is read from `stdin`, after `header`."""
    return output_of("gcc", "-w", f"-I{header.parent}", "-include", header, "-xc", *flags, "-",
                     **options)


def constant_names(header):
    """Its macros and enumerators."""
    text = compiled(header, "-E", "-P", "-dD")
    names = re.findall(rf"^#define ({CONSTANT}) +\S", text, re.MULTILINE)
    for body in re.findall(r"\benum\b(?! QMPI)[^{;]*\{([^}]*)\}", text):
        names += re.findall(CONSTANT, body)
    return {name for name in names if not re.fullmatch(NOT_CONSTANTS, name)}


def values_in(header, expressions):
    with tempfile.TemporaryDirectory() as folder:
        listed = ", ".join(f"(long long)({each})" for each in expressions)
        compiled(header, "-no-pie", "-Wl,--defsym=MPIR_Dup_fn=77", cwd=folder, stdin=f"""
            #include <stddef.h>
            #include <stdio.h>
            int main(void) {{
              const long long values[] = {{{listed}}};
              for (int i = 0; i < {len(expressions)}; ++i) printf("%lld\\n", values[i]);
            }}""")
        return dict(zip(expressions, map(int, output_of(f"{folder}/a.out").split())))


def values_of_objects(library, sizes):
    loaded = ctypes.CDLL(str(library))
    values = {}
    for pattern, places in VALUE_PLACES.items():
        for symbol in filter(re.compile(pattern).fullmatch, sizes):
            offset, length = places[sizes[symbol]]
            address = ctypes.addressof(ctypes.c_char.in_dll(loaded, symbol))
            values[symbol] = ctypes.string_at(address + offset, length).hex()
    return values


def differences(ours, theirs):
    return {key: (ours.get(key), value) for key, value in theirs.items() if ours.get(key) != value}


def virtual_tables(header, *flags):
    """The methods in each, as GCC lays them out."""
    dump = compiled(header, "-xc++", "-std=c++20", "-fsyntax-only", "-fdump-lang-class=stdout",
                    *flags)
    return {name: re.findall(r"\)\)(\S+)$", table, re.MULTILINE)
            for name, table in re.findall(r"Vtable for (MPI::\w+)\n(.*?)\n\n", dump, re.DOTALL)}


class Constants(unittest.TestCase):
    maxDiff = None

    def assert_same_header(self, abi, real, changed=()):
        own = LIBRARY / "include" / abi / "mpi.h"
        names = constant_names(real)
        self.assertGreater(len(names), 280)
        self.assertEqual(names - constant_names(own), set())
        expressions = sorted(names) + LAYOUT
        found = differences(values_in(own, expressions), values_in(real, expressions))
        self.assertEqual(found.keys(), set(changed), found)

    def assert_same_prototypes(self, abi, real):
        """C refuses a second declaration that disagrees with the first."""
        declared = set(re.findall(r"\b(P?MPIX?_\w+) *\(", compiled(real, "-E", "-P")))
        own = re.findall(r"^(\w+) (P?MPIX?_\w+)(\(.*\);)$",
                         (LIBRARY / "include" / abi / "mpi.h").read_text(), re.MULTILINE)
        shared = [f"{result} ({name}){rest}" for result, name, rest in own if name in declared]
        self.assertGreater(len(shared), 1200)
        compiled(real, "-fsyntax-only", stdin="\n".join(shared))

    def assert_same_exports(self, folder, *names):
        ours, theirs = ({symbol: entry for name in names
                         for symbol, entry in symbols(place / name).items()
                         if not re.fullmatch(f"{LEFT_OUT}|{INTERNAL}", symbol, re.IGNORECASE)
                         # A C++ program has its own copy of each inline function.
                         and not (symbol.startswith("_Z") and entry[0] == "W")}
                        for place in (LIBRARY, folder))
        self.assertGreater(len(theirs), 1200)
        self.assertEqual(theirs.keys() - ours.keys(), set())
        self.assertEqual(differences(object_sizes(ours), object_sizes(theirs)), {})

    def test_the_header_agrees_with_mpich_4(self):
        # MPICH 5 itself differs from MPICH 4.0 in these.
        self.assert_same_header("mpich", DEBIAN_MPICH_HEADERS / "mpi.h",
                                ["MPI_VERSION", "MPI_INTEGER16"])

    def test_the_header_agrees_with_mpich_5(self):
        self.assert_same_header("mpich", mpich5() / "include/mpi.h")
        self.assert_same_prototypes("mpich", mpich5() / "include/mpi.h")

    def test_the_header_agrees_with_the_standards(self):
        self.assert_same_header("standard", mpich5() / "include/mpi_abi.h")
        self.assert_same_prototypes("standard", mpich5() / "include/mpi_abi.h")

    def test_the_exports_of_mpich_4_are_there_at_their_sizes(self):
        self.assert_same_exports(SYSTEM, "libmpich.so.12", "libmpichfort.so.12",
                                 "libmpichcxx.so.12")

    def test_the_exports_of_mpich_5_are_there_at_their_sizes(self):
        self.assert_same_exports(mpich5() / "lib", "libmpi.so.12", "libmpifort.so.12",
                                 "libmpicxx.so.12")

    def test_the_exports_of_the_standard_abi_are_there(self):
        self.assert_same_exports(mpich5() / "lib", "libmpi_abi.so.1")

    def test_the_constants_in_the_libraries_of_fortran_and_cxx_have_mpichs_values(self):
        for real, own in [("libmpichfort", "libmpifort"), ("libmpichcxx", "libmpicxx")]:
            sizes = object_sizes(symbols(SYSTEM / f"{real}.so.12"))
            # MPICH 4.0 makes MPI_INTEGER16 null.
            sizes = {name: size for name, size in sizes.items()
                     if not re.fullmatch(rf"{INTERNAL}|\w+integer16E?", name, re.IGNORECASE)}
            theirs = values_of_objects(SYSTEM / f"{real}.so.12", sizes)
            self.assertGreater(len(theirs), 100)
            ours = values_of_objects(LIBRARY / f"{own}.so.12", sizes)
            self.assertEqual(differences(ours, theirs), {})

    def test_the_cxx_classes_have_mpichs_virtual_tables(self):
        generated = BUILD / "generated/abi/mpich"
        theirs = virtual_tables(DEBIAN_MPICH_HEADERS / "mpi.h")
        self.assertGreater(sum(map(len, theirs.values())), 500)
        ours = virtual_tables(SOURCE / "src/abi/mpich/cxx/classes.hpp",
                              f"-I{generated}", f"-I{generated}/include")
        self.assertEqual(differences(ours, theirs), {})


if __name__ == "__main__":
    # At this verbosity a skipped test gives its reason.
    unittest.main(verbosity=2)
