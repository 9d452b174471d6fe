#!/usr/bin/env python3
"""Measures what recording costs on LAMMPS, or what tuning gains on collectives."""
import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
# Algorithms that take the most rounds, or move the most data, at every size.
BAD_TABLE = {"allreduce": "reduce_bcast", "bcast": "scatter_allgather", "allgather": "bruck",
             "alltoall": "bruck"}


def output_of(command: list[str], folder: Path, tuning: str = "") -> str:
    return subprocess.run(command, cwd=folder, check=True, text=True, timeout=900,
                          env={**os.environ, "PLUMB_TUNING": tuning}, stdout=subprocess.PIPE).stdout


def measure_cost(tools: Path, folder: Path, ranks: int, runs: int) -> None:
    program = ["lmp", "-log", "none", "-in", str(SOURCE / "tests/workloads/inputs/salt.lmp"),
               "-var", "scratch", str(folder)]
    off: list[float] = []
    on: list[float] = []
    for _ in range(runs):
        for times in (off, on):
            flags = ["--record", "recorded"] if times is on else []
            start = time.perf_counter()
            output_of([str(tools / "plumbrun"), "-n", str(ranks), *flags, *program], folder)
            times.append(time.perf_counter() - start)
    print(f"LAMMPS on {ranks} ranks, whole job, {runs} runs of each in turn")
    for name, plain, recorded in (("best", min(off), min(on)),
                                  ("median", statistics.median(off), statistics.median(on))):
        print(f"{name:8}off {plain:.3f} s, --record {recorded:.3f} s: {recorded / plain - 1:+.1%}")


def measure_gain(tools: Path, folder: Path, ranks: int, runs: int) -> None:
    output_of([str(tools / "plumbcc"), "-O2", "-o", "calls", str(HERE / "calls.c")], folder)
    (folder / "bad").write_text("version = 1\n" + "".join(
        f'[[rule]]\ncollective = "{name}"\nalgorithm = "{algorithm}"\n'
        for name, algorithm in BAD_TABLE.items()))
    launcher = [str(tools / "plumbrun"), "-n", str(ranks)]
    output_of([*launcher, "--record", "recorded", "./calls"], folder)
    for start, result in (("", "tuned"), ("bad", "mended")):
        print(output_of([str(tools / "plumb"), "tune", "recorded", "-n", str(ranks), "-o", result,
                         "--seconds", "15"], folder, start), end="")

    # The default is run twice, to show the noise.
    tables = {"default": "", "again": "", "tuned": "tuned", "bad": "bad", "mended": "mended"}
    times: dict[str, dict[str, list[float]]] = {}
    for _ in range(runs):
        for column, tuning in tables.items():
            for line in output_of([*launcher, "./calls"], folder, tuning).splitlines():
                call, microseconds = line.split("\t")
                times.setdefault(call, {}).setdefault(column, []).append(float(microseconds))
    print(f"\nMicroseconds a call on {ranks} ranks, median of {runs} runs of each in turn")
    print(" " * 20 + "".join(f"{column:>10}" for column in tables))
    ratios: dict[str, list[float]] = {column: [] for column in tables}
    for call, columns in times.items():
        medians = {column: statistics.median(samples) for column, samples in columns.items()}
        print(f"{call:20}" + "".join(f"{median:>10.2f}" for median in medians.values()))
        for column, median in medians.items():
            ratios[column].append(median / medians["default"])
    print("mean ratio".ljust(20)
          + "".join(f"{statistics.geometric_mean(one):>10.2f}" for one in ratios.values()))
    print("worst ratio".ljust(20) + "".join(f"{max(one):>10.2f}" for one in ratios.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "gain"])
    parser.add_argument("--build", type=Path, default=SOURCE / "build/release")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    tools = options.build.resolve() / "bin"
    if not (tools / "plumb").exists():
        parser.error(f"{tools} has no plumb; build Plumb first")
    if options.runs < 1 or options.ranks < 2:
        parser.error("it takes at least one run and two ranks")
    with tempfile.TemporaryDirectory() as folder:
        measure = measure_cost if options.what == "cost" else measure_gain
        measure(tools, Path(folder), options.ranks, options.runs)


if __name__ == "__main__":
    main()
