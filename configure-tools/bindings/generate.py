"""Writes the entry points of libmpi and libmpi_mpifh from functions.txt.

Usage: generate.py SOURCE_ROOT OUTPUT_FOLDER API_HEADER...

Each header, given from the root, gets a file of entry points named after its folder.
"""
import re
import sys
from pathlib import Path

import c_entries
import fortran_entries
from table import Function, TableError, read_table

BANNER = "// Generated from configure-tools/bindings/functions.txt.\n"
DECLARATION = re.compile(r"^(?:\[\[noreturn\]\] |inline )?(void|int) ([A-Z]\w*)\(", re.MULTILINE)


def unsupported_header(functions: list[Function]) -> str:
    names = "".join(f'    "{name}",\n' for name in sorted(each.name for each in functions))
    return ("#pragma once\n\n#include <array>\n#include <string_view>\n\n"
            "namespace plumb::abi {\n\n"
            "// The functions that raise MPI_ERR_UNSUPPORTED_OPERATION.\n"
            f"inline constexpr std::array<std::string_view, {len(functions)}> "
            f"unsupported_functions{{{{\n{names}}}}};\n\n}}  // namespace plumb::abi\n")


def c_files(functions: list[Function], root: Path, headers: list[str]) -> dict[str, str]:
    conversions = [c_entries.conversion(function) for function in functions
                   if c_entries.is_conversion(function)]
    files = {"conversions.cpp": c_entries.source(["src/abi/c/conversion.hpp"], conversions),
             "prototypes.hpp": c_entries.prototypes(functions)}
    left = [function for function in functions
            if function.options.get("c") != "own" and not c_entries.is_conversion(function)]
    for header in headers:
        results = {stem: result
                   for result, stem in DECLARATION.findall((root / header).read_text())}
        entries = [c_entries.entry(function, results[function.stem] == "int")
                   for function in left if function.stem in results]
        files[f"entries_{Path(header).parent.name}.cpp"] = c_entries.source([header], entries)
        left = [function for function in left if function.stem not in results]
    files["unsupported.cpp"] = c_entries.source([], list(map(c_entries.unsupported_entry, left)))
    files["unsupported.hpp"] = unsupported_header(left)
    return files


def write_if_changed(path: Path, text: str) -> None:
    """An untouched file is not compiled again."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main(root: str, output: str, *headers: str) -> None:
    table = Path(__file__).with_name("functions.txt")
    try:
        functions = read_table(table)
        files = c_files(functions, Path(root), list(headers))
        files["fortran.cpp"] = fortran_entries.source(functions)
    except TableError as error:
        sys.exit(f"{table}: {error}")
    Path(output).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_if_changed(Path(output) / name, BANNER + text)


if __name__ == "__main__":
    main(*sys.argv[1:])
