"""Writes what the core takes from the tables: its own constants, and the collectives' forms."""
from constants import Constant, Section, of_sort
from table import HANDLES, Function, Parameter, collective_forms

# Every ABI gives these the same value, so the core has them as constants.
UNIVERSAL = ("MPI_SUCCESS", "MPI_UNDEFINED")


def numbers(sections: list[Section]) -> list[Constant]:
    """The members of struct Numbers."""
    return [row for section in of_sort(sections, "number") for row in section.rows
            if row.name not in UNIVERSAL]


def member(number: Constant) -> str:
    return number.name.removeprefix("MPI_").lower()


def predefined(sections: list[Section]) -> list[tuple[str, Constant]]:
    """Each predefined handle with its kind, in the order of the core's slots."""
    return [(f"Kind::{HANDLES[section.subject]}", row)
            for section in of_sort(sections, "handle") for row in section.rows]


def constants_header(sections: list[Section]) -> str:
    lines = [f"inline constexpr int {row.name} = {row.cells['standard'].value};"
             for section in sections for row in section.rows if row.name in UNIVERSAL]
    lines += ["struct Numbers {", *(f"  int64_t {member(row)};" for row in numbers(sections)), "};"]
    names: list[str] = []
    for section in of_sort(sections, "enum", "bits"):
        for place, row in enumerate(section.rows):
            value = f"1 << {place}" if section.sort == "bits" else f"first_constant + {len(names)}"
            lines.append(f"inline constexpr int {row.name} = {value};")
            names.append(row.name)
    lines += [f"inline constexpr ConstantSet {section.subject}_set"
              f"{{{names.index(section.rows[0].name)}, {len(section.rows)}}};"
              for section in of_sort(sections, "enum", "bits", "part")]
    lines.append(f"inline constexpr int constant_count = {len(names)};")
    quoted = " ".join(f'"{name} "' for name in names)
    lines.append(f"inline constexpr char constant_names[] = {quoted};")
    handles = predefined(sections)
    for index, (kind, row) in enumerate(handles):
        lines.append(f"inline constexpr Predefined<{kind}> {row.name}{{{index}}};")
    for section in of_sort(sections, "handle"):
        lines.append(f"template <>\ninline constexpr auto null_handle<Kind::"
                     f"{HANDLES[section.subject]}> = {section.rows[0].name};")
    kinds = ", ".join(kind for kind, _ in handles)
    lines.append(f"inline constexpr Kind predefined_kinds[] = {{{kinds}}};")
    return ('#pragma once\n\n#include "src/mpi/base/handle.hpp"\n\nnamespace plumb::mpi {\n\n'
            + "\n".join(lines) + "\n\n}  // namespace plumb::mpi\n")


def core_type(parameter: Parameter) -> str:
    """Of a collective's parameter. Most mean nothing on some ranks, so only `Plan` checks them."""
    checked = {"Comm": "Comm&", "Info": "Info*", "Request": "RequestHandle&"}
    if parameter.is_handle:
        return checked.get(parameter.base, parameter.base + ("List" if parameter.is_array
                                                             else "Handle"))
    if parameter.is_array:
        return "Integers"
    return "int64_t" if parameter.large_base else parameter.spelt(parameter.base)


def signature(function: Function) -> str:
    parameters = ", ".join(f"{core_type(each)} {each.name}" for each in function.parameters)
    return f"void {function.stem}({parameters})"


def collective_files(functions: list[Function]) -> dict[str, str]:
    declarations, definitions = "", ""
    for blocking in (each for each in functions if "collective" in each.options):
        nonblocking, persistent, _ = collective_forms(blocking)
        given = ", ".join(each.name for each in blocking.parameters if each.name != "comm")
        arguments = f"arguments::{blocking.stem.lower()}({given})"
        is_small = blocking.options["collective"] == "small"
        attempt = f"if (!plain::attempt(comm, {arguments}))\n    " * is_small
        for function, body in ((blocking, f"{attempt}perform_collective(comm"),
                               (nonblocking, "start_collective(comm, request"),
                               (persistent, "init_collective(comm, info, request")):
            # Flattened, a call keeps only the checks and branches that apply to it.
            is_hot = is_small and function is blocking or function.name == "MPI_Iallreduce"
            declarations += f"{signature(function)};\n"
            definitions += (f"{'[[gnu::flatten]] ' * is_hot}{signature(function)} {{\n"
                            f"  {body}, {arguments});\n}}\n")
    space = "namespace plumb::mpi::api {{\n\n{}\n}}  // namespace plumb::mpi::api\n"
    return {"collectives.hpp": '#pragma once\n\n#include "src/mpi/base/argument.hpp"\n'
                               '#include "src/mpi/comm/comm.hpp"\n\n' + space.format(declarations),
            "collectives.inc": space.format(definitions)}
