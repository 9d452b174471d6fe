#!/usr/bin/env python3
"""Measures what the audit costs: for each handle, and on LAMMPS if `lmp` is installed."""
import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]


def output_of(command: list[str], folder: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, text=True, timeout=600,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def measure_handles(tools: Path, folder: str) -> None:
    output_of([str(tools / "plumbcc"), "-O2", "-o", "handles", str(HERE / "handles.c")], folder)
    launcher = [str(tools / "plumbrun"), "-n", "1"]
    off = output_of([*launcher, "./handles"], folder)
    on = output_of([*launcher, "--leaks", "./handles"], folder)
    print(f"{'nanoseconds for each handle':32}{'off':>8}{'--leaks':>9}{'added':>8}")
    for without, audited in zip(off.splitlines(), on.splitlines()):
        name, before = without.split("\t")
        after = audited.split("\t")[1]
        print(f"{name:32}{before:>8}{after:>9}{int(after) - int(before):>8}")


def measure_lammps(tools: Path, folder: str, ranks: int, runs: int) -> None:
    program = ["lmp", "-log", "none", "-in", str(SOURCE / "tests/workloads/inputs/salt.lmp"),
               "-var", "scratch", folder]
    # Debian's LAMMPS is installed code, which would be spared some of the checks.
    launcher = [str(tools / "plumbrun"), "-n", str(ranks), "-x", "PLUMB_CHECK_TOLERATE=none"]
    seconds: dict[str, list[float]] = {"off": [], "--leaks": [], "--check=strict": []}
    for _ in range(runs):
        for mode, times in seconds.items():
            flags = [] if mode == "off" else [mode]
            start = time.perf_counter()
            output_of([*launcher, *flags, *program], folder)
            times.append(time.perf_counter() - start)
    print(f"\nLAMMPS on {ranks} ranks, whole job, {runs} runs of each in turn")
    best = {mode: min(times) for mode, times in seconds.items()}
    median = {mode: statistics.median(times) for mode, times in seconds.items()}
    for name, picked in (("best", best), ("median", median)):
        print(f"{name:8}" + ", ".join(f"{mode} {taken:.3f} s ({taken / picked['off'] - 1:+.1%})"
                                      for mode, taken in picked.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build/release")
    parser.add_argument("--ranks", type=int, default=2, help="for LAMMPS")
    parser.add_argument("--runs", type=int, default=15, help="of LAMMPS; 0 skips it")
    options = parser.parse_args()
    tools = options.build.resolve() / "bin"
    if not (tools / "plumbrun").exists():
        parser.error(f"{tools} has no plumbrun; build Plumb first")
    with tempfile.TemporaryDirectory() as folder:
        measure_handles(tools, folder)
        if options.runs > 0 and shutil.which("lmp"):
            measure_lammps(tools, folder, options.ranks, options.runs)


if __name__ == "__main__":
    main()
