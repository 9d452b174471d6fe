"""Writes each ABI's entry points and mpi.h, and the core's constants, from the tables.

Usage: generate.py SOURCE_ROOT OUTPUT_FOLDER API_HEADER...
The headers, given from the root, declare the functions' implementations.
"""
import re
import sys
from pathlib import Path

import c_entries
import core
import cxx_classes
import f08_entries
import fortran_entries
import fortran_modules
import fronts
import headers
from c_entries import Implementation
from constants import ABIS, TableError, read_constants
from table import Function, read_table

BANNER = "/* Generated from the tables in Plumb's configure-tools/bindings. */\n"
DECLARATION = re.compile(r"^(?:\[\[[\w:]+\]\] |inline )*(void|int) ([A-Z]\w*)"
                         r"\((const Front&[^,)]*(?:, )?)?(CountForm )?", re.MULTILINE)


def unsupported_header(names: list[str]) -> str:
    listed = "".join(f'    "{name}",\n' for name in sorted(names))
    return ("#pragma once\n\n#include <array>\n#include <string_view>\n\n"
            "namespace plumb::abi {\n\n"
            "// The functions that raise MPI_ERR_UNSUPPORTED_OPERATION.\n"
            f"inline constexpr std::array<std::string_view, {len(names)}> "
            f"unsupported_functions{{{{\n{listed}}}}};\n\n}}  // namespace plumb::abi\n")


def c_entry(function: Function, written: dict[str, Implementation]) -> str:
    if function.result:
        return c_entries.conversion(function)
    if function.stem in written:
        return c_entries.entry(function, written[function.stem])
    return c_entries.unsupported_entry(function)


def all_files(root: Path, api_headers: list[str]) -> dict[str, str]:
    sections = read_constants(Path(__file__).with_name("constants.txt"))
    functions = read_table(Path(__file__).with_name("functions.txt"), sections)
    collectives = core.collective_files(functions)
    files = {f"mpi/{name}": text for name, text in collectives.items()}
    files["mpi/constants.hpp"] = core.constants_header(sections)

    texts = [collectives["collectives.hpp"], *((root / each).read_text() for each in api_headers)]
    written = {stem: Implementation(result == "int", bool(front), bool(form))
               for text in texts for result, stem, front, form in DECLARATION.findall(text)}
    generated = [each for each in functions if each.options.get("c") != "own"]
    files["abi/unsupported.hpp"] = unsupported_header(
        [each.name for each in generated if not each.result and each.stem not in written])

    for abi in ABIS:
        own = [each for each in functions if each.is_in(abi)]
        files[f"abi/{abi}/entries.cpp"] = c_entries.source(
            ["mpi/collectives.hpp", *api_headers],
            [c_entry(each, written) for each in generated if each.is_in(abi)])
        files[f"abi/{abi}/own_values.hpp"] = fronts.values_header(sections, abi)
        files[f"abi/{abi}/include/mpi.h"] = headers.mpi_header(root, sections, own, abi)
        if abi != "standard":
            files[f"abi/{abi}/fortran.cpp"] = fortran_entries.source(own, abi)
    mpich = [each for each in functions if each.is_in("mpich")]
    languages = {"f08.cpp": f08_entries.source(mpich),
                 "f08_names.hpp": f08_entries.names_header(mpich),
                 "modules.inc": fortran_modules.listing(sections),
                 **cxx_classes.files(Path(__file__).with_name("mpich_cxx.txt"), mpich)}
    files.update({f"abi/mpich/{name}": text for name, text in languages.items()})
    # Open MPI 5 declares MPI_Pready_list without the standard's const.
    files["abi/openmpi/prototypes.h"] = headers.prototypes(
        [each for each in generated if each.is_in("openmpi")]
    ).replace("const int partition_list", "int partition_list")
    return files


def write_if_changed(path: Path, text: str) -> None:
    """An untouched file is not compiled again."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main(root: str, output: str, *api_headers: str) -> None:
    try:
        files = all_files(Path(root), list(api_headers))
    except TableError as error:
        sys.exit(f"{Path(__file__).parent}: {error}")
    for name, text in files.items():
        write_if_changed(Path(output) / name, BANNER + text)


if __name__ == "__main__":
    main(*sys.argv[1:])
