"""Writes a tool's man page from its --help, so that the two cannot drift apart."""
import re
import subprocess
import sys
from pathlib import Path

TOOLS = {
    "plumbrun": "start an MPI job on Plumb",
    "plumb": "inspect and simulate the Plumb MPI runtime",
    "plumbcc": "compile and link C programs against Plumb",
    "plumbcxx": "compile and link C++ programs against Plumb",
    "plumbfort": "compile and link Fortran programs against Plumb",
}


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def help_of(*command: str) -> str:
    return subprocess.run([*command, "--help"], check=True, capture_output=True, text=True).stdout


def as_roff(text: str) -> list[str]:
    """An item of a list is indented by two spaces, and its explanation by more."""
    lines = []
    for line in filter(str.strip, text.splitlines()):
        if re.match(r"  \S", line):
            item, *explanation = re.split(r"\s{2,}", line.strip(), maxsplit=1)
            lines += [".TP", f"\\fB{escaped(item)}\\fR", *map(escaped, explanation)]
        else:
            lines += [escaped(line.strip())] if line.startswith(" ") else [".PP", escaped(line)]
    return lines


def page(tool: Path, version: str) -> str:
    text = help_of(str(tool))
    lines = [f'.TH {tool.name.upper()} 1 "" "Plumb {version}" "Plumb"', ".SH NAME",
             f"{tool.name} \\- {TOOLS[tool.name]}", ".SH DESCRIPTION", *as_roff(text)]
    for command in re.findall(r"^  (\S+)", text.partition("Subcommands:")[2], re.MULTILINE):
        lines += [f'.SH "{tool.name} {command}"'.upper(), *as_roff(help_of(str(tool), command))]
    others = ", ".join(f"\\fB{name}\\fR(1)" for name in TOOLS if name != tool.name)
    lines += [".SH ENVIRONMENT", "\\fBplumb info\\fR lists the PLUMB_* variables.", ".SH SEE ALSO",
              others, ".PP", "The manual is installed in share/doc/plumb."]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: man_page.py TOOL VERSION OUTPUT")
    Path(sys.argv[3]).write_text(page(Path(sys.argv[1]), sys.argv[2]))
