"""Reads functions.txt, whose head describes the format."""
import re
from dataclasses import dataclass
from pathlib import Path

# The C handle types, less their MPI_, and the plumb::mpi::Kind of each.
HANDLES = {
    "Comm": "communicator", "Group": "group", "Datatype": "datatype", "Op": "op",
    "Request": "request", "Message": "message", "Info": "info", "Errhandler": "error_handler",
    "File": "file", "Win": "window", "Session": "session",
}
OPTIONS = re.compile(r"alias=\w+|c=own|lock=(none|shard)|fortran=(own|cptr|none)")
ROW = re.compile(r"(\w+)\((.*)\)(?: -> (\w+))?((?: \S+)*)")
PARAMETER = re.compile(
    r"(?:(inout|index|integer|verbatim|weights) )?"
    r"(const )?(\w+)(\**) (\w+)(?:\[(\w*)\])?(\[\d+\])?")


class TableError(Exception):
    """A row that cannot be understood."""


def c_name(base: str) -> str:
    return f"MPI_{base}" if base[0].isupper() else base


@dataclass(frozen=True)
class Parameter:
    name: str
    base: str
    role: str
    const: bool
    stars: int
    length: str | None  # None unless it is an array
    row_extent: str  # the "[3]" of a two-dimensional array

    @property
    def is_handle(self) -> bool:
        return self.base in HANDLES

    @property
    def is_pointer(self) -> bool:
        return self.stars > 0 or self.length is not None

    @property
    def target(self) -> str:
        """The C type that a pointer or an array refers to."""
        stars = self.stars - (self.length is None)
        return "const " * self.const + c_name(self.base) + "*" * stars + self.row_extent

    @property
    def c_type(self) -> str:
        """The C type, or an array's element type."""
        return "const " * self.const + c_name(self.base) + "*" * self.stars

    @property
    def declaration(self) -> str:
        brackets = "" if self.length is None else "[]" + self.row_extent
        return f"{self.c_type} {self.name}{brackets}"


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    result: str
    options: dict[str, str]

    @property
    def stem(self) -> str:
        """The name of its implementation in namespace `api`."""
        return self.options.get("alias", self.name).removeprefix("MPI_")


def read_table(path: Path) -> list[Function]:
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
                result.append(Parameter(part[5], part[3], part[1] or "", bool(part[2]),
                                        len(part[4]), part[6], part[7] or ""))
            elif text != "...":
                raise TableError(f"cannot read the parameter '{text}' of {name}")
        return result

    return [Function(name, tuple(parameters(name)), row[3] or "int",
                     dict(word.split("=") for word in row[4].split()))
            for name, row in rows.items()]
