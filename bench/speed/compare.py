"""Runs the benchmarks on Plumb and its peers in turn. Run it on an idle machine.

A ratio is the best peer's median over Plumb's: above 1, Plumb is faster.
"""
import argparse
import json
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

from libraries import Library, find_libraries, install_peers

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
GROUPS = ["p2p", "coll", "comm", "job", "small", "limit", "matching", "idle", "sweep",
          "applications", "node", "overlap", "threads", "blocked"]
THREADED_GROUPS = ["threads", "blocked"]
# The groups that have a program of their own.
SOURCES = {"window": HERE.parent / "window/accesses.c", "io": HERE.parent / "io/interleaved.c"}
GROUPS += SOURCES
Figures = dict[str, float]


def run_group(library: Library, folder: Path, group: str, multiple: bool) -> Figures:
    start = time.perf_counter()
    text = library.run([f"./{library.name}", group, *(["multiple"] if multiple else [])], folder)
    milliseconds = (time.perf_counter() - start) * 1e3
    if ("library Plumb" in text) != (library.name == "plumb"):
        raise SystemExit(f"the run for {library.name} used another library")
    if group == "job":
        return {"job.start_to_exit ms": milliseconds}
    rows = [line.split() for line in text.splitlines()]
    return {f"{row[0]} {row[2]}": float(row[1]) for row in rows
            if row[2:] in (["us"], ["ms"], ["%"], ["KiB"])}


def run_applications(library: Library, folder: Path, ranks: int) -> Figures:
    """Debian's binaries, which only Plumb and Debian's Open MPI can run. Rates become times."""
    if library.name not in ("plumb", "ompi4"):
        return {}
    inputs = ROOT / "tests/workloads/inputs"
    problem = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    for key, value in (("Ns", 2000), ("Ps", 1), ("Qs", ranks)):
        problem = re.sub(rf"^\d+(?=\s+{key}\b)", str(value), problem, flags=re.M)
    (folder / "hpccinf.txt").write_text(problem)
    (folder / "hpccoutf.txt").unlink(missing_ok=True)
    figures = {}
    lammps = ["lmp", "-in", str(inputs / "salt.lmp"), "-log", "none", "-var", "scratch", "."]
    for name, command in (("lammps", lammps), ("hpcc", ["hpcc"])):
        start = time.perf_counter()
        library.run(command, folder)
        figures[f"applications.{name} s"] = time.perf_counter() - start
    summary = dict(re.findall(r"^(\w+)=(\S+)$", (folder / "hpccoutf.txt").read_text(), re.M))
    return figures | {
        "applications.hpcc_latency us": float(summary["AvgPingPongLatency_usec"]),
        "applications.hpcc_ring_latency us": float(summary["RandomlyOrderedRingLatency_usec"]),
        "applications.hpcc_bandwidth ms/GB": 1e3 / float(summary["AvgPingPongBandwidth_GBytes"]),
        "applications.hpcc_ring_bandwidth ms/GB":
            1e3 / float(summary["RandomlyOrderedRingBandwidth_GBytes"]),
        "applications.hpcc_random_access ns/update": 1 / float(summary["MPIRandomAccess_GUPs"]),
    }


def print_table(medians: dict[str, Figures], names: list[str]) -> None:
    print(" " * 42 + "".join(f"{name:>11}" for name in [*names, "ratio"]))
    ratios: dict[str, list[float]] = {}
    for case, figures in medians.items():
        best = min(value for name, value in figures.items() if name != "plumb")
        ratio = max(best, 1e-4) / max(figures["plumb"], 1e-4)
        ratios.setdefault(case.split()[0].rpartition(".")[0], []).append(ratio)
        cells = [f"{figures[name]:11.3f}" if name in figures else " " * 11 for name in names]
        print(f"{case:42}{''.join(cells)}{ratio:11.2f}")
    for family, values in ratios.items():
        print(f"{family}: geometric mean {statistics.geometric_mean(values):.2f},"
              f" worst {min(values):.2f}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=GROUPS,
                        help=f"any of {', '.join(GROUPS)}, or one sweep such as sweep.bcast")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--thread-multiple", action="store_true")
    parser.add_argument("--deny-copies", action="store_true", help="no cross-process copy")
    parser.add_argument("--unwritten", action="store_true",
                        help="send from buffers that are not written between calls")
    parser.add_argument("--distance", metavar="LEAST:MOST",
                        help="time 2 ranks only while a bare exchange between their cores takes"
                        " so many microseconds; for virtual machines whose cores move")
    parser.add_argument("--plumbrun", type=Path, default=ROOT / "build/release/bin/plumbrun")
    parser.add_argument("--peers", type=Path, default=Path.home() / ".cache/plumb-peers")
    parser.add_argument("--install-peers", action="store_true", help="with micromamba")
    parser.add_argument("--output", type=Path, default=ROOT / "build/bench",
                        help="the folder for results.json and sweeps.svg")
    options = parser.parse_args()
    for group in options.groups:
        if group.split(".")[0] not in GROUPS:
            parser.error(f"{group} is not a group")
    if options.distance and not re.fullmatch(r"\d+(\.\d+)?:\d+(\.\d+)?", options.distance):
        parser.error("--distance needs two numbers, such as 0:0.17")
    if not options.plumbrun.exists():
        parser.error(f"{options.plumbrun} does not exist; build Plumb first")
    return options


def main() -> None:
    options = parse_arguments()
    if options.install_peers:
        install_peers(options.peers)
    libraries = find_libraries(options.plumbrun.resolve(), options.peers, options.ranks,
                               not options.deny_copies)
    if options.distance:
        os.environ["SPEED_DISTANCE"] = options.distance
    if options.unwritten:
        os.environ["SPEED_UNWRITTEN"] = "1"
    samples: dict[str, dict[str, list[float]]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiled = None
        for group in options.groups:
            source = SOURCES.get(group, HERE / "speed.c")
            for library in libraries if source != compiled else []:
                library.compile(source, folder / library.name)
            compiled = source
            for library in libraries * options.rounds:
                if group == "applications":
                    figures = run_applications(library, folder, options.ranks)
                else:
                    figures = run_group(library, folder, group,
                                        options.thread_multiple or group in THREADED_GROUPS)
                for case, value in figures.items():
                    samples.setdefault(case, {}).setdefault(library.name, []).append(value)
    medians = {case: {name: statistics.median(values) for name, values in by_name.items()}
               for case, by_name in samples.items()}
    print_table(medians, [library.name for library in libraries])

    options.output.mkdir(parents=True, exist_ok=True)
    report = {"version": 1, "ranks": options.ranks, "thread_multiple": options.thread_multiple,
              "cross_process_copy": not options.deny_copies, "distance": options.distance,
              "unwritten": options.unwritten, "samples": samples}
    (options.output / "results.json").write_text(json.dumps(report, indent=1) + "\n")
    try:
        from plots import plot_sweeps
    except ImportError:
        print("no plots: python3-matplotlib is not installed")
    else:
        plot_sweeps(medians, options.output / "sweeps.svg")


if __name__ == "__main__":
    main()
