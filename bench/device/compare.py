"""Times the small barrier, allreduce and round trip through the device's API and through MPI.

Run it on an idle machine. A ratio is MPI's time over the device's: above 1, the device is faster.
"""
import argparse
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run device", description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--plumbrun", type=Path,
                        default=HERE.parents[1] / "build/release/bin/plumbrun")
    options = parser.parse_args()
    if not options.plumbrun.exists():
        parser.error(f"{options.plumbrun} does not exist; build Plumb first")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "beside_mpi")
        for command in ([options.plumbrun.with_name("plumbcxx"), "-std=c++20", "-O2",
                         HERE / "beside_mpi.cpp", "-lplumb", "-o", program],
                        [options.plumbrun, "-n", str(options.ranks), program]):
            if status := subprocess.run(command, timeout=900).returncode:
                raise SystemExit(status)


if __name__ == "__main__":
    main()
