"""Checks that each layer includes only itself and the layers before it."""
import re
import sys
from pathlib import Path
from typing import Iterator

CHAPTERS = """base runtime error info attribute group datatype op memory comm entry request
    construction check p2p coll topo window file dynamic caching tool life session""".split()
LAYERS = [
    "include/plumb", "device/core", "device/platform", "device/data", "device/bootstrap",
    "device/context", "device/transport", "device/connection", "device/message",
    "device/progress", "device/collective", "device/geometry", "device/simulation",
    "src/events", "src/audit", "src/instance", "src/api",
    *(f"src/mpi/{chapter}" for chapter in CHAPTERS), "src/abi", "src/tools",
]
# Only these may name an mpi.h. All but the C++ bindings get one that Plumb generates.
SEE_AN_MPI_HEADER = ("include/plumb/mpi.hpp", "src/abi/openmpi/", "src/abi/fortran/",
                     "src/abi/mpich/")
# These get at the device only as its users do. Any program needs errors, text, settings and files.
ON_THE_PUBLIC_API = ("src/tools/plumb/algorithms.cpp", "src/tools/record/tune/")
GENERAL_LAYERS = ("include/plumb", "device/core", "device/platform", "src/tools")
# How headers that are public or generated are named in an #include.
ALIASES = {"plumb": "include/plumb", "abi": "src/abi", "mpi": "src/mpi/base"}
MPI_HEADER = re.compile(r"mpi(-ext|cxx|o)?\.h|openmpi/|ompi/")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)')


def layer_of(path: str) -> str:
    parts = path.split("/")
    depth = 3 if path.startswith("src/mpi/") else 2
    return ALIASES.get(parts[0], "/".join(parts[:depth]))


def objection(name: str, header: str) -> str:
    """Why the file `name` may not include `header`, or an empty string."""
    layer = layer_of(name)
    if ".." in header.split("/"):
        return "includes are written from the project's root"
    if MPI_HEADER.match(header) and not name.startswith(SEE_AN_MPI_HEADER):
        return "only a front sees an ABI's header"
    if layer_of(header) in LAYERS[LAYERS.index(layer) + 1:]:
        return f"{layer} may not use {layer_of(header)}"
    if (name.startswith(ON_THE_PUBLIC_API) and layer_of(header) in LAYERS
            and layer_of(header) not in GENERAL_LAYERS):
        return "this tool uses only the public API"
    return ""


def violations(root: Path) -> Iterator[str]:
    for top in ("include", "device", "src"):
        for path in sorted((root / top).rglob("*")):
            if path.suffix not in (".cpp", ".hpp", ".h", ".inc"):
                continue
            name = path.relative_to(root).as_posix()
            if layer_of(name) not in LAYERS:
                yield f"{name}: its folder has no place in the list of layers"
                continue
            for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
                match = INCLUDE.match(line)
                if match and (reason := objection(name, match[1])):
                    yield f"{name}:{number}: includes {match[1]}, but {reason}"


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "device").is_dir():
        sys.exit("usage: check_layers.py PROJECT-ROOT")
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
