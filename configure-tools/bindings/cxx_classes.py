"""Writes the methods and objects of MPICH's C++ library from mpich_cxx.txt, which gives the format.

The classes are in src/abi/mpich/cxx/classes.hpp. No method looks at an error code, since the error
handler has by then been called, or has thrown.
"""
import re
from pathlib import Path

from constants import TableError
from table import Function, Parameter, c_name

METHOD = re.compile(r"(\w+)(?:=(\w+))?(?::(\w+))?")
BOOLEANS = ("flag", "commute")


def result_of(others: list[Parameter]) -> Parameter | None:
    """The flag, or else the only number or handle that the function gives back."""
    outputs = [each for each in others if each.stars and not each.const
               and each.base not in ("void", "char", "Status")
               and each.name not in ("resultlen", "position")]
    flags = [each for each in outputs if each.name in BOOLEANS]
    return flags[0] if flags else outputs[0] if len(outputs) == 1 else None


def converted(parameter: Parameter) -> tuple[str, str]:
    """The C++ declaration, and the expression that C is given."""
    name, base = parameter.name, c_name(parameter.base)
    if parameter.is_handle or parameter.base == "Status":
        return ((f"{parameter.base}& {name}", f"&{name}.handle") if parameter.stars
                else (f"const {parameter.base}& {name}", f"{name}.handle"))
    if parameter.stars and base not in ("void", "char"):
        return f"{base}& {name}", f"&{name}"
    return parameter.declaration("bool" if name in BOOLEANS else base), name


def method(owner: str, handle: str, name: str, function: Function, result_class: str | None,
           has_status: bool) -> tuple[str, str]:
    """Its declaration and its definition."""
    own = next(each for each in function.parameters if each.base == handle)
    result = result_of([each for each in function.parameters if each is not own])
    returned, opening, closing, declarations, arguments = "void", "", "", [], []
    for parameter in function.parameters:
        if parameter is own:
            arguments.append("&handle" if own.is_pointer else "handle")
        elif parameter is result:
            is_persistent = function.name.endswith("_init")
            local = ("Prequest" if is_persistent else result_class or parameter.base
                     ) if parameter.is_handle else c_name(parameter.base)
            returned = "bool" if parameter.name in BOOLEANS else local
            opening, closing = f"  {local} result{{}};\n", "  return result;\n"
            arguments.append("&result.handle" if parameter.is_handle else "&result")
        elif parameter.base == "Status" and not has_status:
            arguments.append("MPI_STATUS_IGNORE")
        else:
            declaration, argument = converted(parameter)
            declarations.append(declaration)
            arguments.append(argument)
    head = f"{name}({', '.join(declarations)})"
    return (f"PLUMB_UNNAMED virtual {returned} {head}",
            f"{returned} {owner}::{head} {{\n{opening}  {function.name}({', '.join(arguments)});\n"
            f"{closing}}}\n")


def methods(head: list[str], word: str, functions: dict[str, Function]) -> list[tuple[str, str]]:
    _, owner, handle, prefix = head
    if not (parts := METHOD.fullmatch(word)):
        raise TableError(f"cannot read the method '{word}' of {owner}")
    name, called, result_class = parts.groups()
    stems = [called] if called else [f"{prefix}_{name.lower()}", name]
    found = [functions[f"MPI_{stem}"] for stem in stems if f"MPI_{stem}" in functions]
    if not found:
        raise TableError(f"the method {word} of {owner} names no function")
    function = found[0]
    is_overloaded = handle != "Status" and "Status" in [each.base for each in function.parameters]
    return [method(owner, handle, name, function, result_class, has_status)
            for has_status in (True, False)[:1 + is_overloaded]]


def object_definition(kind: str, word: str) -> str:
    name, _, other = word.partition("=")
    return f"PLUMB_EXPORTED constinit {kind} {name}{{MPI_{other or name}}};\n"


def files(path: Path, listed: list[Function]) -> dict[str, str]:
    functions = {each.name: each for each in listed}
    header, source, head = "#pragma once\n", "", []
    for line in path.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        if line.startswith("["):
            head = line.strip("[]").split()
            header += f"\n\n#define PLUMB_METHODS_OF_{head[1]}" * (head[0] == "class")
        elif head[0] == "objects":
            source += "".join(object_definition(head[1], word) for word in line.split())
        elif line.startswith("virtual "):
            header += f" \\\n  {line};"
        else:
            for word in line.split():
                for declaration, definition in methods(head, word, functions):
                    header += f" \\\n  {declaration};"
                    source += definition
    return {"cxx_methods.hpp": f"{header}\n",
            "cxx.cpp": '#include "src/abi/mpich/cxx/classes.hpp"\n\n'
                       f"namespace MPI {{\n\n{source}\n}}  // namespace MPI\n"}
