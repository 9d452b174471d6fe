"""Writes an ABI's mpi.h, for C. Its types come from two files in src/abi."""
import re
from pathlib import Path

from constants import Cell, Section
from table import Function, Parameter, c_name


def c_base(parameter: Parameter) -> str:
    return parameter.constants.c_type if parameter.constants else c_name(parameter.base)


def declaration(parameter: Parameter) -> str:
    """Arrays are pointers, or else GCC warns when given MPI_STATUSES_IGNORE or MPI_UNWEIGHTED."""
    return re.sub(r" (\w+)\[\]$", r"* \1", parameter.declaration(c_base(parameter)))


def prototypes(functions: list[Function]) -> str:
    lines = ""
    for function in functions:
        parameters = [declaration(each) for each in function.parameters]
        listed = ", ".join(parameters + ["..."] * function.is_variadic) or "void"
        lines += "".join(f"{c_name(function.result or 'int')} {prefix}{function.name}({listed});\n"
                         for prefix in ("", "P"))
    return lines


def definition(section: Section, cell: Cell) -> str:
    if cell.is_variable:
        return f"extern {section.subject} const {cell.name};\n"
    if section.sort == "handle" and ":" in cell.value:
        symbol = cell.value.split(":")[0]
        return (f"extern struct plumb_predefined {symbol};\n"
                f"#define {cell.name} ((MPI_{section.subject})(void*)&{symbol})\n")
    if section.sort == "handle":
        return f"#define {cell.name} ((MPI_{section.subject}){cell.value})\n"
    if section.sort == "number" and section.subject != "int":
        return f"#define {cell.name} (({section.subject}){cell.value})\n"
    return f"#define {cell.name} ({cell.value})\n"


def definitions(section: Section, abi: str) -> str:
    cells = [row.cells[abi] for row in section.rows if abi in row.cells and row.cells[abi].name]
    if section.c_type == "int":
        return "".join(definition(section, cell) for cell in cells)
    listed = ",\n".join(f"  {cell.name} = {cell.value}" for cell in cells)
    return (f"typedef enum {section.c_type} {{\n{listed}\n}} {section.c_type};\n" if cells
            else f"typedef int {section.c_type};\n")


def mpi_header(root: Path, sections: list[Section], functions: list[Function], abi: str) -> str:
    constants = "\n".join(definitions(section, abi) for section in sections
                          if section.sort != "part")
    return ((root / "src/abi/common/mpi.h.in").read_text()
            .replace("@TYPES@\n", (root / f"src/abi/{abi}/types.h.in").read_text())
            .replace("@CONSTANTS@\n", constants).replace("@FUNCTIONS@\n", prototypes(functions)))
