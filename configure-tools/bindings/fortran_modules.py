"""Writes the constants, operators and types that programs import from MPICH's Fortran modules.

Each line is a macro of src/abi/mpich/fortran/modules.cpp.
"""
from constants import Section, of_sort

TYPES = ("comm", "datatype", "errhandler", "file", "group", "info", "message", "op", "request",
         "session", "win")
SYNONYMS = {"MPI_LONG_LONG_INT": "MPI_LONG_LONG", "MPI_C_FLOAT_COMPLEX": "MPI_C_COMPLEX"}
# The endings of MPI_SIZEOF's specific procedures, by their result. MPICH 5 renamed some.
SIZEOF_ENDINGS = {1: "ch ch1 i1", 2: "i2", 4: "i i4 l l4 r r4", 8: "i8 d r8 cx cx8", 16: "cx16"}
F08_SIZEOF_ENDINGS = {1: "character xint8", 2: "xint16", 4: "logical xint32 xreal32",
                      8: "xint64 xreal64 xcomplex32", 16: "xreal128 xcomplex64", 32: "xcomplex128"}


def constants(sections: list[Section]) -> list[str]:
    cells = [row.cells["mpich"] for section in of_sort(sections, "handle") for row in section.rows
             if "mpich" in row.cells]
    return [f"PLUMB_HANDLE_CONSTANT({name.lower()}, {cell.value})" for cell in cells
            for name in (cell.name, SYNONYMS.get(cell.name, "")) if name.startswith("MPI_")]


def operators(kind: str) -> list[str]:
    f08 = {"are_equal": ["eq", "f08_eq_f", "f_eq_f08"],
           "differ": ["neq", "f08_neq_f", "f_neq_f08", "f08_ne_f", "f_ne_f08"],
           "same_handle": ["c2f", "f2c"] * (kind != "file")}
    return [f"PLUMB_MODULE_NAMES(are_equal, mpi_constants, {kind}eq)",
            f"PLUMB_MODULE_NAMES(differ, mpi_constants, {kind}neq)",
            *(f"PLUMB_MODULE_NAMES({target}, mpi_f08_types, mpi_{kind}_{ending})"
              for target, endings in f08.items() for ending in endings)]


def derived_type(module: str, kind: str) -> str:
    """gfortran tells dynamic types apart by this hash of their names."""
    name, number = f"{module}_Mpi_{kind}", 0
    for letter in name:
        number = (number * 65599 + ord(letter)) % 2**32
    return (f"PLUMB_DERIVED_TYPE({module}, {name}, {number % 10**8}, "
            f"{'status' if kind == 'status' else 'handle'})")


def sizeof_procedures(size: int) -> list[str]:
    return [f"PLUMB_SIZEOF({size})",
            *(f"PLUMB_MODULE_NAMES(size_is_{size}, mpi_sizeofs, mpi_sizeof_{ending}{rank})"
              for ending in SIZEOF_ENDINGS.get(size, "").split() for rank in ("", "v")),
            *(f"PLUMB_MODULE_NAMES(size_is_{size}, mpi_f08_types, mpi_sizeof_{ending})"
              for ending in F08_SIZEOF_ENDINGS[size].split())]


def listing(sections: list[Section]) -> str:
    lines = [*constants(sections), *(line for kind in TYPES for line in operators(kind)),
             *(derived_type(module, kind) for module in ("mpi_constants", "mpi_f08_types")
               for kind in (*TYPES, "status")),
             *(line for size in F08_SIZEOF_ENDINGS for line in sizeof_procedures(size))]
    return "".join(f"{line}\n" for line in lines)
