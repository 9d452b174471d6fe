"""Writes the C entry points: PMPI_X, and MPI_X as its weak alias.

The text is the same for every ABI. What differs is behind src/abi/common/converters.hpp.
"""
import re
from dataclasses import dataclass

from table import HANDLES, Function, Parameter

HAS_ERROR_HANDLER = ("Comm", "Win", "File", "Session")
REPORTS_TO_NULL_FILE = ("MPI_File_open", "MPI_File_delete", "MPI_Register_datarep")
SCALARS = {"Aint": "int64_t", "Count": "int64_t", "Offset": "int64_t", "Fint": "int",
           "Status": "CStatus", "F08_status": "int"}
FREQUENT = re.compile(r"MPI_(R?([Pp]ut|[Gg]et|[Aa]ccumulate|[Gg]et_accumulate)|Fetch_and_op|"
                      r"Compare_and_swap|Win_(flush|lock|unlock|fence|sync)\w*|Comm_(dup|free)|"
                      r"Type_(size|get_extent)|Get_count|Pack|Unpack)")


@dataclass(frozen=True)
class Implementation:
    """What a chapter's api.hpp says of a function."""
    returns_code: bool
    takes_front: bool
    takes_form: bool


def kind(base: str) -> str:
    return f"Kind::{HANDLES[base]}"


def own_name(base: str) -> str:
    """A type of the table, in the front's terms."""
    if base in HANDLES:
        return f"CHandle<{kind(base)}>"
    if "_function" in base:
        return "AnyFunction"
    return "ToolHandle" if base.startswith("T_") else SCALARS.get(base, base)


def prototype(function: Function, prefix: str = "") -> str:
    parameters = ", ".join(each.declaration(own_name(each.base)) for each in function.parameters)
    return f"{own_name(function.result or 'int')} {prefix}{function.name}({parameters})"


def handle_argument(parameter: Parameter) -> str:
    name, of = parameter.name, kind(parameter.base)
    if parameter.role == "inplace":
        return f"Requests({'&' * (not parameter.is_pointer)}{name})"
    if parameter.is_array:
        return f"list_of<{of}>({name})"
    if parameter.is_pointer:
        converter = "HandleUpdate" if parameter.role == "inout" else "HandleResult"
        return f'{converter}<{of}>({name}, "{name}")'
    return f'Argument<Handle<{of}>>{{to_core<{of}>({name}), "{name}"}}'


def status_argument(parameter: Parameter) -> str:
    name = parameter.name
    if parameter.role == "inplace":
        return f"Statuses({name})"
    if parameter.role == "raw":
        return f'raw_status({name}, "{name}")'
    if parameter.const:
        return f'given_status({name}, "{name}")'
    return f'StatusUpdate({name}, "{name}")' if parameter.role else f"StatusResult({name})"


def constant_argument(parameter: Parameter, subject: str, is_bits: bool) -> str:
    name = parameter.name
    if not parameter.is_pointer:
        return (f"front.bits_to_core({subject}, {name})" if is_bits
                else f"constant_to_core<{subject}>({name})")
    if is_bits:
        return f'BitsResult({subject}, {name}, "{name}")'
    return f'ConstantResult({name}, "{name}"{f", {subject}" * (parameter.role == "inout")})'


def argument(parameter: Parameter) -> str:
    name, base = parameter.name, own_name(parameter.base)
    if parameter.is_handle:
        return handle_argument(parameter)
    if parameter.base == "Status":
        return status_argument(parameter)
    if section := parameter.constants:
        return constant_argument(parameter, f"{section.subject}_set", section.sort == "bits")
    if base == "void":
        return f"buffer_to_core({name})" if name.endswith(("buf", "buffer", "_addr")) else name
    if parameter.is_callback:
        return name
    if base == "int" and parameter.large_base and parameter.stars:
        return f'NarrowResult({name}, "{name}", {str(name == "position").lower()})'
    if parameter.is_pointer:
        return f'PointerArgument<{parameter.target(base)}>{{{name}, "{name}"}}'
    return f'Argument<{parameter.spelt(base)}>{{{name}, "{name}"}}'


def owner(function: Function) -> str:
    """The object whose error handler hears of a failure."""
    if function.name.startswith(REPORTS_TO_NULL_FILE):
        return "Owner{Kind::file}"
    for parameter in function.parameters:
        if parameter.base in HAS_ERROR_HANDLER and (parameter.role or not parameter.is_pointer):
            return f"owner_of<{kind(parameter.base)}>({parameter.name})"
    return "Owner{}"


def shard(function: Function) -> str:
    """The shard that a call works in."""
    given = next(parameter for parameter in function.parameters
                 if parameter.base == "Comm" or parameter.is_handle and parameter.role)
    if given.base == "Request":
        return f"shard_of_requests(Requests({given.name}), {given.length or 1})"
    return f"shard_of_given<{kind(given.base)}>({given.name})"


def definition(function: Function, body: str) -> str:
    # In a unit this large GCC stops inlining, so calls that come in loops ask for it.
    is_frequent = "lock" in function.options or FREQUENT.fullmatch(function.name)
    return (f"{'[[gnu::flatten]] ' * bool(is_frequent)}{prototype(function, 'P')} {{\n{body}}}\n"
            f'[[gnu::weak, gnu::alias("P{function.name}")]] {prototype(function)};\n')


def guarded(function: Function, statements: str) -> str:
    call = f'"{function.name}", __builtin_return_address(0)'
    opening, failure = f"  Entry entry({call});\n", f"call_failed(front, {owner(function)})"
    if function.options.get("lock") == "none":
        opening, failure = "", f"lockless_call_failed(front, {owner(function)}, {call})"
    elif function.options.get("lock") == "shard":
        opening = f"  ShardEntry entry({call}, [&] {{ return {shard(function)}; }});\n"
        failure = f"shard_{failure}"
    elif function.name.startswith("MPI_T_"):
        failure = "tool_call_failed(front)"
    return definition(function, f"""\
{opening}  try {{
    {statements}
  }} catch (...) {{
    return {failure};
  }}
""")


def entry(function: Function, implementation: Implementation) -> str:
    form = "Form::large" if function.name.endswith("_c") else "Form::classic"
    arguments = ["front"] * implementation.takes_front
    arguments += [f"Count{form}"] * implementation.takes_form
    call = f"api::{function.stem}({', '.join([*arguments, *map(argument, function.parameters)])})"
    return guarded(function, f"return front.from_core({call});" if implementation.returns_code
                   else f"{call};\n    return MPI_SUCCESS;")


def unsupported_entry(function: Function) -> str:
    uses = "".join(f"(void){parameter.name}; " for parameter in function.parameters)
    return guarded(function, f'{uses}reject_unsupported("{function.name}");')


def conversion(function: Function) -> str:
    """Between a handle and an integer: MPI_X_c2f, MPI_X_toint and their inverses."""
    given = function.parameters[0]
    call = (f"to_integer<{kind(given.base)}>" if given.is_handle
            else f"from_integer<{kind(function.result)}>")
    return definition(function, f"  return {call}({given.name});\n")


def source(headers: list[str], entries: list[str]) -> str:
    includes = "".join(f'#include "{header}"\n'
                       for header in ["src/abi/common/converters.hpp", *headers])
    return (f"{includes}\nusing namespace plumb::mpi;\nusing namespace plumb::abi;\n\n"
            '#pragma GCC visibility push(default)\nextern "C" {\n\n' + "\n".join(entries)
            + "\n}\n#pragma GCC visibility pop\n")
