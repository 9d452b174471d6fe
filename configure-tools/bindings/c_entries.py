"""Writes the C entry points: PMPI_X, and MPI_X as its weak alias."""
from table import HANDLES, Function, Parameter, c_name

HAS_ERROR_HANDLER = ("Comm", "Win", "File", "Session")
REPORTS_TO_NULL_FILE = ("MPI_File_open", "MPI_File_delete", "MPI_Register_datarep")


def prototype(function: Function, prefix: str = "") -> str:
    parameters = ", ".join(parameter.declaration for parameter in function.parameters)
    return f"{c_name(function.result)} {prefix}{function.name}({parameters})"


def argument(parameter: Parameter) -> str:
    untyped = parameter.base == "void" or parameter.base.endswith("_function")
    wrapper = (f"PointerArgument<{parameter.target}>" if parameter.is_pointer and not untyped
               else f"Argument<{parameter.c_type}>")
    return f'{wrapper}{{{parameter.name}, "{parameter.name}"}}'


def owner(function: Function) -> str:
    """The kind and the handle of the object whose error handler hears of a failure."""
    if function.name in REPORTS_TO_NULL_FILE:
        return "Kind::file, MPI_FILE_NULL"
    for parameter in function.parameters:
        if parameter.base in HAS_ERROR_HANDLER:
            name, kind = parameter.name, f"Kind::{HANDLES[parameter.base]}"
            if not parameter.is_pointer:
                return f"{kind}, {name}"
            if parameter.role == "inout":
                return f"{kind}, {name} ? *{name} : nullptr"
    return "Kind::communicator, nullptr"


def shard_handles(function: Function) -> str:
    """The arguments that tell which shard a call works in."""
    given = next(parameter for parameter in function.parameters
                 if parameter.base == "Comm" or parameter.role == "inout")
    return f"{given.name}, {given.length}" if given.length else given.name


def definition(function: Function, body: str) -> str:
    return (f"{prototype(function, 'P')} {{\n{body}}}\n"
            f'[[gnu::weak, gnu::alias("P{function.name}")]] {prototype(function)};\n')


def guarded(function: Function, statements: str) -> str:
    call = f'"{function.name}", __builtin_return_address(0)'
    opening, failure = f"  Entry entry({call});\n", f"handle_current_exception({owner(function)})"
    if function.options.get("lock") == "none":
        opening, failure = "", f"lockless_call_failed({call}, {owner(function)})"
    elif function.options.get("lock") == "shard":
        opening = f"  ShardEntry entry({call}, {shard_handles(function)});\n"
        failure = f"shard_call_failed({owner(function)})"
    elif function.name.startswith("MPI_T_"):
        failure = "tool_call_failed()"
    return definition(function, f"""\
{opening}  try {{
    {statements}
  }} catch (...) {{
    return {failure};
  }}
""")


def entry(function: Function, returns_code: bool) -> str:
    call = f"api::{function.stem}({', '.join(map(argument, function.parameters))});"
    return guarded(function, f"return {call}" if returns_code
                   else f"{call}\n    return MPI_SUCCESS;")


def unsupported_entry(function: Function) -> str:
    uses = "".join(f"(void){parameter.name}; " for parameter in function.parameters)
    return guarded(function, f'{uses}reject_unsupported("{function.name}");')


def is_conversion(function: Function) -> bool:
    return function.result == "Fint" or function.result in HANDLES


def conversion(function: Function) -> str:
    """MPI_X_c2f and MPI_X_f2c."""
    given = function.parameters[0]
    call = (f"to_fortran(Kind::{HANDLES[given.base]}, {given.name})" if given.is_handle else
            f"static_cast<MPI_{function.result}>("
            f"from_fortran(Kind::{HANDLES[function.result]}, {given.name}))")
    return definition(function, f"  return {call};\n")


def source(headers: list[str], entries: list[str]) -> str:
    includes = "".join(f'#include "{header}"\n' for header in ["src/abi/c/boundary.hpp", *headers])
    return (f"{includes}\nusing namespace plumb::mpi;\n\n#pragma GCC visibility push(default)\n"
            'extern "C" {\n\n' + "\n".join(entries) + "\n}\n#pragma GCC visibility pop\n")


def prototypes(functions: list[Function]) -> str:
    """Declares every function, also those that Open MPI 4.1's header lacks."""
    lines = "".join(f"OMPI_DECLSPEC {prototype(function, prefix)};\n"
                    for function in functions if function.options.get("c") != "own"
                    for prefix in ("", "P"))
    return f'#pragma once\n\n#include "src/mpi/base/newer_abi.hpp"\n\nextern "C" {{\n{lines}}}\n'
