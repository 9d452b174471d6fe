"""Reads functions.txt, whose head describes the format."""
import re
from dataclasses import dataclass, replace
from pathlib import Path

from constants import ABIS, Section, TableError, of_sort

# The C handle types, less their MPI_, and the plumb::mpi::Kind of each.
HANDLES = {
    "Comm": "communicator", "Group": "group", "Datatype": "datatype", "Op": "op",
    "Request": "request", "Message": "message", "Info": "info", "Errhandler": "error_handler",
    "File": "file", "Win": "window", "Session": "session",
}
ANY_ABI = "|".join(ABIS)
OPTIONS = re.compile(rf"in=({ANY_ABI})(,({ANY_ABI}))*|alias=\w+|collective=(any|small)|c=own"
                     r"|lock=(none|shard)|fortran=(own|cptr|none)")
ROW = re.compile(r"(\w+)\((.*)\)(?: -> (\w+))?((?: \S+)*)")
PARAMETER = re.compile(
    r"(?:(inout|inplace|raw|index|integer|verbatim|weights) )?"
    r"(const )?(\w+)(?:/(\w+))?(\**) (\w+)(?:\[(\w*)\])?(\[\d+\])?")


def c_name(base: str) -> str:
    return f"MPI_{base}" if base[0].isupper() else base


@dataclass(frozen=True)
class Parameter:
    name: str
    base: str
    role: str = ""
    const: bool = False
    stars: int = 0
    length: str | None = None  # None unless it is an array
    row_extent: str = ""  # the "[3]" of a two-dimensional array
    large_base: str = ""  # in the function's _c form, where that differs
    constants: Section | None = None  # the set that its values are from

    @property
    def is_handle(self) -> bool:
        return self.base in HANDLES

    @property
    def is_array(self) -> bool:
        return self.length is not None

    @property
    def is_pointer(self) -> bool:
        return self.stars > 0 or self.is_array

    @property
    def is_callback(self) -> bool:
        return "_function" in self.base

    def spelt(self, base: str) -> str:
        """The type, or an array's element type, where its base is called `base`."""
        return "const " * self.const + base + "*" * self.stars

    def target(self, base: str) -> str:
        """The same for what a pointer or an array refers to."""
        return self.spelt(base).removesuffix("" if self.is_array else "*") + self.row_extent

    def declaration(self, base: str) -> str:
        return f"{self.spelt(base)} {self.name}" + ("[]" + self.row_extent) * self.is_array


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    result: str  # empty for an error code
    options: dict[str, str]
    is_variadic: bool = False

    @property
    def stem(self) -> str:
        """The name of its implementation in namespace `api`."""
        return self.options.get("alias", self.name).removeprefix("MPI_")

    def is_in(self, abi: str) -> bool:
        return abi in self.options.get("in", abi).split(",")


def collective_forms(blocking: Function) -> list[Function]:
    """The nonblocking form, the persistent one, and Open MPI 4.1's name for that."""
    request = Parameter("request", "Request", stars=1)
    options = {"lock": "shard"}
    persistent = Function(f"{blocking.name}_init",
                          (*blocking.parameters, Parameter("info", "Info"), request), "", options)
    return [Function(f"MPI_I{blocking.stem.lower()}", (*blocking.parameters, request), "", options),
            persistent,
            replace(persistent, name=persistent.name.replace("MPI", "MPIX"),
                    options={**options, "alias": persistent.name, "in": "openmpi"})]


def large_form(function: Function) -> Function:
    parameters = tuple(replace(each, base=each.large_base or each.base)
                       for each in function.parameters)
    abis = ",".join(abi for abi in ABIS if abi != "openmpi" and function.is_in(abi))
    options = {key: value for key, value in function.options.items() if key != "collective"}
    return replace(function, name=f"{function.name}_c", parameters=parameters,
                   options={**options, "alias": function.stem, "in": abis, "fortran": "none"})


def read_table(path: Path, sections: list[Section]) -> list[Function]:
    sets = {section.subject: section for section in of_sort(sections, "enum", "bits", "part")}
    rows: dict[str, re.Match[str]] = {}
    for line in path.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        row = ROW.fullmatch(line)
        if not row or not all(OPTIONS.fullmatch(word) for word in row[4].split()):
            raise TableError(f"cannot read the row '{line}'")
        if rows.setdefault(row[1], row) is not row:
            raise TableError(f"{row[1]} has two rows")

    def parameters(name: str) -> list[Parameter]:
        if name not in rows:
            raise TableError(f"@{name} names no row")
        result: list[Parameter] = []
        for text in filter(None, rows[name][2].split(", ")):
            if text.startswith("@"):
                result += parameters(text[1:])
            elif part := PARAMETER.fullmatch(text):
                result.append(Parameter(
                    part[6], "int" if part[3] in sets else part[3], part[1] or "", bool(part[2]),
                    len(part[5]), part[7], part[8] or "", part[4] or "", sets.get(part[3])))
            elif text != "...":
                raise TableError(f"cannot read the parameter '{text}' of {name}")
        return result

    functions = []
    for name, row in rows.items():
        function = Function(name, tuple(parameters(name)), row[3] or "",
                            dict(word.split("=") for word in row[4].split()), "..." in row[2])
        functions.append(function)
        if "collective" in function.options:
            function.options["lock"] = "shard"
            functions += collective_forms(function)
    return functions + [large_form(function) for function in functions
                        if any(each.large_base for each in function.parameters)]
