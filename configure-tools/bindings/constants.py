"""Reads constants.txt, whose head describes the format."""
import re
from dataclasses import dataclass
from pathlib import Path

ABIS = ("openmpi", "mpich", "standard")
HEAD = re.compile(r"\[(number|enum|bits|handle) (\S+)(?: (\w+))?\]")
PART = re.compile(r"\[part (\w+) (\w+) (\w+)\]")
CELL = re.compile(r"(?:(\w*)=)?([~*]?)(-?\w+(?::\d+)?)")


class TableError(Exception):
    """A row that cannot be understood."""


@dataclass(frozen=True)
class Cell:
    value: str
    name: str  # in the ABI's header; empty if it has none
    is_accepted: bool  # false for a value that is only reported in the constant's place
    is_variable: bool


@dataclass(frozen=True)
class Constant:
    name: str
    cells: dict[str, Cell]  # of the ABIs that have it


@dataclass(frozen=True)
class Section:
    sort: str
    subject: str  # the set's name, or the type
    c_type: str
    rows: list[Constant]


def read_row(line: str) -> Constant:
    name, *texts = line.split()
    if len(texts) != len(ABIS):
        raise TableError(f"{name} needs a cell for each of {', '.join(ABIS)}")
    cells = {}
    for abi, text in zip(ABIS, texts):
        if cell := CELL.fullmatch(text):
            spelling = "" if cell[2] == "~" else name if cell[1] is None else cell[1]
            cells[abi] = Cell(cell[3], spelling, cell[2] != "~", cell[2] == "*")
        elif text != "-":
            raise TableError(f"cannot read the cell '{text}' of {name}")
    return Constant(name, cells)


def read_constants(path: Path) -> list[Section]:
    sections: list[Section] = []
    for line in path.read_text().splitlines():
        if head := HEAD.fullmatch(line):
            sections.append(Section(head[1], head[2], head[3] or "int", []))
        elif part := PART.fullmatch(line):
            rows = of_sort(sections, "enum")[-1].rows
            first, last = ([row.name for row in rows].index(name) for name in (part[2], part[3]))
            sections.append(Section("part", part[1], "int", rows[first:last + 1]))
        elif line and not line.startswith("#"):
            if not sections:
                raise TableError(f"the row '{line}' is in no section")
            sections[-1].rows.append(read_row(line))
    return sections


def of_sort(sections: list[Section], *sorts: str) -> list[Section]:
    return [section for section in sections if section.sort in sorts]
