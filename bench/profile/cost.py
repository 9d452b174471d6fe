#!/usr/bin/env python3
"""Measures what --profile costs: for small calls, and on LAMMPS if `lmp` is installed."""
import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
# LAMMPS's usual benchmark, a Lennard-Jones melt of 32,000 atoms.
MELT = """
lattice fcc 0.8442
region cell block 0 20 0 20 0 20
create_box 1 cell
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify delay 0 every 20 check no
fix move all nve
"""
# The tests' 1,000 charges, which spend a much larger share in MPI.
SALT = f"""
variable scratch string .
include "{SOURCE}/tests/workloads/inputs/salt.lmp"
"""
# With no steps, what shows is the fixed cost: new stacks, and the report.
INPUTS = {"start": MELT + "run 0", "melt": MELT + "run 200", "salt": SALT + "run 1500"}


def output_of(command: list[str], folder: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, text=True, timeout=600,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def measure_calls(tools: Path, folder: str) -> None:
    output_of([str(tools / "plumbcc"), "-O2", "-o", "calls", str(HERE / "calls.c")], folder)
    launcher = [str(tools / "plumbrun"), "-n", "2"]
    off = output_of([*launcher, "./calls"], folder)
    on = output_of([*launcher, "--profile", "./calls"], folder)
    print(f"{'nanoseconds, 8 bytes, 2 ranks':32}{'off':>8}{'--profile':>11}")
    for without, profiled in zip(off.splitlines(), on.splitlines()):
        name, before = without.split("\t")
        print(f"{name:32}{before:>8}{profiled.split()[-1]:>11}")


def count_instructions(tools: Path, folder: str) -> float:
    """Of one turn of each operation, on one rank with the profile off. A clock is too coarse."""
    totals = []
    for times in (10_000, 20_000):
        output_of([str(tools / "plumbrun"), "-n", "1", "valgrind", "--tool=callgrind",
                   "--callgrind-out-file=counts", "./calls", str(times)], folder)
        totals.append(int(Path(folder, "counts").read_text().split("summary:")[1].split()[0]))
    return (totals[1] - totals[0]) / 10_000


def measure_lammps(launcher: list[str], folder: str, name: str, pairs: int) -> None:
    """Each pair runs back to back, in alternating order, since a machine's speed drifts."""
    Path(folder, "input").write_text(INPUTS[name] + "\n")
    seconds: dict[bool, list[float]] = {False: [], True: []}
    for pair in range(pairs):
        for is_on in (pair % 2 == 0, pair % 2 == 1):
            start = time.perf_counter()
            output_of([*launcher, *["--profile"] * is_on, "lmp", "-log", "none", "-in", "input"],
                      folder)
            seconds[is_on].append(time.perf_counter() - start)
    costs = sorted(on / off - 1 for off, on in zip(seconds[False], seconds[True]))
    print(f"LAMMPS {name}, whole job: at best {min(seconds[False]):.3f} s off and "
          f"{min(seconds[True]):.3f} s on; median of {pairs} pairs "
          f"{statistics.median(costs):+.1%}, from {costs[0]:+.1%} to {costs[-1]:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build/release")
    parser.add_argument("--ranks", type=int, default=2, help="for LAMMPS")
    parser.add_argument("--pairs", type=int, default=9, help="of LAMMPS runs; 0 skips them")
    parser.add_argument("--only", choices=INPUTS, help="run one input of LAMMPS")
    parser.add_argument("--against", type=Path, metavar="BUILD",
                        help="compare instructions, with the profile off, with another build's")
    options = parser.parse_args()
    tools = options.build.resolve() / "bin"
    if not (tools / "plumbrun").exists():
        parser.error(f"{tools} has no plumbrun; build Plumb first")
    with tempfile.TemporaryDirectory() as folder:
        measure_calls(tools, folder)
        for build in [options.against, options.build] if options.against else []:
            count = count_instructions(build.resolve() / "bin", folder)
            print(f"{count:.0f} instructions for those four on one rank, in {build}")
        for name in [options.only] if options.only else list(INPUTS):
            if options.pairs > 0 and shutil.which("lmp"):
                measure_lammps([str(tools / "plumbrun"), "-n", str(options.ranks)], folder, name,
                               options.pairs)


if __name__ == "__main__":
    main()
