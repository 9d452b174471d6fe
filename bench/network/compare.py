#!/usr/bin/env python3
"""Compares Plumb with Open MPI between two pretend hosts, and prints a table of medians."""
import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CLUSTER = ROOT / "tests" / "network" / "netns-cluster"


def contenders(library: Path, provider: str) -> dict[str, list[str]]:
    """mpirun's arguments for each column that runs on one libfabric provider."""
    return {
        f"Plumb, {provider}": [
            "-x", f"LD_LIBRARY_PATH={library}", "-x", f"PLUMB_OFI_PROVIDER={provider}"],
        f"Open MPI, {provider}": [
            "--mca", "pml", "cm", "--mca", "mtl", "ofi",
            "--mca", "mtl_ofi_provider_include", provider],
    }


def run_once(name: str, arguments: list[str], program: Path) -> dict[str, float]:
    # Each rank has a core of its own, so neither library should yield it.
    command = ["env", "OMPI_MCA_mpi_yield_when_idle=0", str(CLUSTER), "-n", "2", "--",
               *arguments, str(program)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode != 0 or not result.stdout.startswith(name[:5]):
        sys.exit(f"{name} failed, or ran on another library:\n{result.stdout}{result.stderr}")
    return {case: float(value) for case, value in map(str.split, result.stdout.splitlines()[1:])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("--providers", nargs="+", default=["tcp;ofi_rxm", "net"])
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=5, metavar="N")
    options = parser.parse_args()

    columns: dict[str, list[str]] = {}
    for provider in options.providers:
        columns |= contenders(options.build.resolve() / "lib" / "plumb", provider)
    columns["Open MPI, own TCP"] = ["--mca", "pml", "ob1", "--mca", "btl", "tcp,self"]
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in columns}
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "between_hosts"
        subprocess.run(
            ["mpicc.openmpi", "-O2", str(HERE / "between_hosts.c"), "-o", str(program)], check=True)
        for _ in range(options.rounds):  # in turn, so that a busy moment hits every column
            for name, arguments in columns.items():
                runs[name].append(run_once(name, arguments, program))

    print("| |", " | ".join(columns), "|")
    print("|---" + "|---:" * len(columns) + "|")
    for case in runs["Open MPI, own TCP"][0]:
        medians = (statistics.median(run[case] for run in runs[name]) for name in columns)
        print(f"| {case} |", " | ".join(f"{median:,.1f}" for median in medians), "|")


if __name__ == "__main__":
    main()
