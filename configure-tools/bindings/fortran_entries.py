"""Writes the Fortran entry points. Each converts its arguments and calls PMPI_X.

The converters are in src/abi/fortran/arguments.hpp. Those for results are temporaries, which write
back to Fortran when the call's statement ends.
"""
from constants import TableError
from table import Function, Parameter, c_name

COMMUNICATOR_LENGTHS = ("peers", "indegree", "outdegree")
# The types of MPI_SIZEOF's specific procedures in Open MPI, and their bytes.
SIZEOF_TYPES = {
    "character": 1, "logical": 4, "int8": 1, "int16": 2, "int32": 4, "int64": 8, "real32": 4,
    "real64": 8, "real128": 16, "complex32": 8, "complex64": 16, "complex128": 32,
}
SIZEOF_RANKS = ["scalar", *(f"r{rank}" for rank in range(1, 16))]


def length_of(parameter: Parameter) -> str:
    if parameter.length not in COMMUNICATOR_LENGTHS:
        return f"*{parameter.length}"
    length = f"shape_of(comm).{parameter.length}"
    # With MPI_IN_PLACE the array is ignored, and may be of any length.
    return f"is_in_place(sendbuf) ? 0 : {length}" if parameter.name == "sendtypes" else length


def converted_handle(parameter: Parameter) -> str:
    name, handle = parameter.name, parameter.base
    if not parameter.is_pointer:
        return f"{handle}::to_c(*{name})"
    # MPI_Type_struct's C prototype predates const.
    is_read = parameter.role in ("inout", "inplace") or parameter.const or name == "array_of_types"
    access = "Access::update" if is_read else "Access::write"
    if not parameter.is_array:
        return f"HandleResult<{handle}>({name}, {access})"
    return f"HandleArray<{handle}>({name}, {length_of(parameter)}, {access})"


def converted(parameter: Parameter) -> tuple[str, str]:
    """The type that Fortran's reference points to, and the expression that C is given."""
    name, is_array = parameter.name, parameter.is_array
    if parameter.is_handle:
        return "MPI_Fint", converted_handle(parameter)
    if parameter.base == "Status":
        return "MPI_Fint", f"Statuses({name}, {length_of(parameter) if is_array else 1})"
    if parameter.base == "void":
        return "void", f"buffer_of({name})"
    if parameter.base == "char" and parameter.const:
        trim = "without_trailing_blanks" if parameter.role == "verbatim" else "trimmed"
        return "const char", f"{trim}({name}, {name}_length).c_str()"
    if parameter.base == "char" and parameter.length:
        return "char", f"StringResult<MPI_{parameter.length}>({name}, {name}_length)"
    if parameter.role == "weights":
        return "MPI_Fint", f"weights_of({name})"
    if parameter.role == "index":
        return "MPI_Fint", f"Indices({name}, {parameter.length})" if is_array else f"Index({name})"
    if parameter.role == "integer" and is_array:
        return "MPI_Fint", f"widened({name}, {length_of(parameter)}).data()"
    if parameter.role == "integer":
        return "MPI_Fint", f"NarrowAddress({name})" if parameter.is_pointer else f"*{name}"
    if parameter.base == "char" or parameter.is_callback:
        raise TableError(f"the parameter {name} needs fortran=own")
    if parameter.row_extent:
        return "MPI_Fint", f"reinterpret_cast<int(*){parameter.row_extent}>({name})"
    # A LOGICAL passes as it is: the library reads any non-zero as true, and writes only 0 or 1.
    base = c_name(parameter.base)
    return (parameter.target(base), name) if parameter.is_pointer else (base, f"*{name}")


def signature(function: Function, pairs: dict[str, tuple[str, str]]) -> str:
    """`pairs` has what `converted` gives for each parameter."""
    declarations = [f"{target}* {name}" for name, (target, _) in pairs.items()]
    lengths = [f"int {each.name}_length" for each in function.parameters if each.base == "char"]
    return ", ".join([*declarations, "MPI_Fint* ierror", *lengths])


def entry(function: Function, name: str) -> str:
    pairs = {parameter.name: converted(parameter) for parameter in function.parameters}
    return f"""\
void plumb_{name.lower()}({signature(function, pairs)}) {{
  finish(ierror, P{function.name}({', '.join(value for _, value in pairs.values())}));
}}
PLUMB_FORTRAN_NAMES({name.lower()}, {name.upper()}, {name})
"""


def sizeof_entries(kind: str, size: int) -> str:
    target = f"size_of_{kind}"
    names = "".join(f"PLUMB_FORTRAN_ALIAS({target}, {prefix}mpi_sizeof_{kind}_{rank}_)\n"
                    for rank in SIZEOF_RANKS for prefix in ("", "p"))
    return (f"void {target}(const void*, MPI_Fint* size, MPI_Fint* ierror) {{\n"
            f"  *size = {size};\n  finish(ierror, MPI_SUCCESS);\n}}\n{names}")


def source(functions: list[Function], abi: str) -> str:
    entries = []
    for function in functions:
        option = function.options.get("fortran")
        if option in (None, "cptr"):
            entries.append(entry(function, function.name))
        if option == "cptr":
            entries.append(entry(function, f"{function.name}_cptr"))
    if abi == "openmpi":
        entries += [sizeof_entries(kind, size) for kind, size in SIZEOF_TYPES.items()]
    return ('#include "src/abi/fortran/arguments.hpp"\n\n'
            'using namespace plumb::fortran;\n\nextern "C" {\n\n' + "\n".join(entries) + "\n}\n")
