"""Writes the procedures of MPICH's mpi_f08 module.

Most take the same arguments as in mpif.h, and are only further names for those entry points. The
rest have large counts, or take their buffers as the descriptors that
src/abi/mpich/fortran/sections.hpp reads.
"""
from fortran_entries import converted, signature
from table import Function, Parameter

ERROR_OWNERS = {"Comm": "communicator", "Win": "window", "File": "file"}


def is_detach(function: Function) -> bool:
    """These give the buffer's address back, which they do not in mpif.h."""
    return "detach" in function.stem and "buffer" in function.stem.lower()


def buffers(function: Function) -> list[Parameter]:
    if is_detach(function) or function.options.get("fortran") == "own":
        return []
    return [each for each in function.parameters if each.base == "void"
            and not each.name.startswith(("baseptr", "logical_"))]


def names(function: Function, target: str) -> list[str]:
    """MPICH 4.0 spells a large form mpi_send_f08ts_large_, and the others mpi_send_c_f08ts_."""
    family, stem = function.name.lower().split("_", 1)
    suffix = "f08ts" if buffers(function) else "f08"
    endings = [f"{stem}_{suffix}_"]
    if stem.endswith("_c"):
        endings.append(f"{stem.removesuffix('_c')}_{suffix}_large_")
    if stem == "free_mem":
        endings.append("free_mem_f08_")  # Intel MPI's
    return [f"PLUMB_FORTRAN_ALIAS({target}, {prefix}_{ending})"
            for ending in endings for prefix in (family, f"p{family}r")]


def has_own_entry(function: Function) -> bool:
    if function.name.startswith("MPI_T_") or function.options.get("alias") == "MPI_Enqueue":
        return False
    if function.name.endswith("_c"):
        return not any(each.is_callback for each in function.parameters)
    return is_detach(function) or bool(buffers(function))


def outlives_call(function: Function) -> bool:
    return function.name.endswith(("_begin", "_begin_c")) or any(
        each.base in ("Request", "Win") for each in function.parameters)


def count_and_type(function: Function, buffer: Parameter) -> tuple[str, str] | None:
    """The two parameters that describe all of one buffer, and nothing else."""
    listed = [each.name for each in function.parameters]
    if "recvbuf" in listed and "sendtag" not in listed:
        # In a collective, only a rank's own block has them.
        name = function.name.lower()
        if "reduce" in name or ("gather" if buffer.const else "scatter") not in name:
            return None
    count, datatype = function.parameters[listed.index(buffer.name) + 1:][:2]
    is_pair = not count.is_pointer and datatype.base == "Datatype" and not datatype.is_pointer
    return (count.name, datatype.name) if is_pair else None


def refusal(function: Function, buffer: Parameter) -> str:
    owner = next((each for each in function.parameters if each.base in ERROR_OWNERS), None)
    where = (f"plumb::mpi::Kind::{ERROR_OWNERS[owner.base]}, *{owner.name}" if owner
             else "plumb::mpi::Kind::communicator, MPI_COMM_NULL")
    call = f'plumb_refuse_section("{function.name}", {where}, "{buffer.name}")'
    return f"return finish(ierror, {call});"


def entry(function: Function) -> str:
    pairs = {each.name: converted(each) for each in function.parameters}
    has_data = any("count" in name for name in pairs)
    opening = ""
    for buffer in buffers(function):
        name = buffer.name
        pairs[name] = "const Descriptor", f"buffer_of({name}->base)"
        if has_data and not outlives_call(function):
            access = "Access::read" if buffer.const else "Access::update"
            pairs[name] = "const Descriptor", f"PackedSection(*{name}, {access})"
        elif has_data and (described := count_and_type(function, buffer)):
            count, datatype = described
            opening += (f"  const TypedSection {name}_section(*{name}, *{count}, *{datatype});\n"
                        f"  if (!{name}_section.is_usable()) {refusal(function, buffer)}\n")
            pairs[count] = pairs[count][0], f"{name}_section.count(*{count})"
            pairs[datatype] = pairs[datatype][0], f"{name}_section.datatype()"
        elif has_data or "size" in pairs:
            opening += f"  if (!is_contiguous(*{name})) {refusal(function, buffer)}\n"
    target = f"plumb_f08_{function.name.lower()}"
    call = f"P{function.name}({', '.join(value for _, value in pairs.values())})"
    return (f"void {target}({signature(function, pairs)}) {{\n"
            f"{opening}  finish(ierror, {call});\n}}\n"
            + "".join(f"{name}\n" for name in names(function, target)))


def source(functions: list[Function]) -> str:
    return ('#include "src/abi/mpich/fortran/sections.hpp"\n\n'
            'using namespace plumb::fortran;\n\nextern "C" {\n\n'
            + "\n".join(entry(each) for each in functions if has_own_entry(each)) + "\n}\n")


def names_header(functions: list[Function]) -> str:
    lines = ""
    for function in functions:
        lower = function.name.lower()
        if function.options.get("fortran") != "none":
            shared = [] if has_own_entry(function) else names(function, f"plumb_{lower}")
            lines += f"#define PLUMB_F08_NAMES_{lower} {' '.join(shared)}\n"
        if function.options.get("fortran") == "cptr":
            lines += f"#define PLUMB_F08_NAMES_{lower}_cptr\n"
    return f"#pragma once\n\n// mpi_f08's names for the entry points of mpif.h.\n{lines}"
