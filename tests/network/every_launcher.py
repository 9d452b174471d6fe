"""LAMMPS and every case under each launcher, on two pretend hosts.

It takes minutes, so it is no part of ctest: `cmake --build --preset release -t every_launcher`.
Arguments narrow it to the named launchers and programs. Open MPI 5, MPICH 5 and Intel MPI are those
that bench/ installs. LIBFABRIC may name a libfabric.so.1 to use in place of the system's.
"""
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from cluster import ENVIRONMENT, HERE, WHICH_LIBRARY, enter_cluster, has_slurm
from harness import PLUMBRUN, PROGRAMS, SOURCE, run

PEERS = Path.home() / ".cache" / "plumb-peers"
MPIRUN = "-x LD_LIBRARY_PATH --host node1:2,node2:2 -n 4"
HYDRA = "-hosts node1,node2 -ppn 2 -n 4"
LAUNCHERS = {
    "mpirun4": f"mpirun.openmpi {MPIRUN}",
    "mpirun5": f"{PEERS}/ompi5/bin/mpirun {MPIRUN}",
    "hydra4": f"mpiexec.hydra {HYDRA}",
    "hydra5": f"{PEERS}/mpich5/bin/mpiexec {HYDRA}",
    "intel": f"{PEERS}/impi/bin/mpiexec {HYDRA}",
    "srun-pmix": "srun -K --mpi=pmix -n 4",
    "srun-pmi2": "srun -K --mpi=pmi2 -n 4",
    "salloc": f"salloc -Q -n 4 {PLUMBRUN}",
}
NAMES = ["lammps", *sorted(path.stem for path in (SOURCE / "tests" / "cases").glob("*.c"))]


def attempt(launcher: str, name: str) -> subprocess.CompletedProcess[str]:
    words = LAUNCHERS[launcher].split()
    if "LIBFABRIC" in os.environ:
        words += ["env", f"LD_PRELOAD={os.environ['LIBFABRIC']}"]
    variables = {**ENVIRONMENT, "MPIRUN": shlex.join(words), "WHICH_LIBRARY": str(WHICH_LIBRARY),
                 "PATH": f"{os.environ['PATH']}:{PEERS}/impi/bin"}
    command = ([SOURCE / "tests" / "workloads" / "lammps.sh"] if name == "lammps" else
               ["timeout", 280, *words, PROGRAMS / name])
    result: subprocess.CompletedProcess[str] = run(*command, env=variables, timeout=600)
    return result


def main() -> int:
    unknown = set(sys.argv[1:]).difference(LAUNCHERS, NAMES)
    if unknown:
        sys.exit(f"no such launcher or program: {' '.join(sorted(unknown))}")
    enter_cluster("2,2", *([HERE / "slurm-cluster"] if has_slurm() else []), seconds=0)
    failures = 0
    for launcher in [word for word in LAUNCHERS if word in sys.argv] or LAUNCHERS:
        needs_slurm = launcher.startswith("s")
        if not shutil.which(LAUNCHERS[launcher].split()[0]) or (needs_slurm and not has_slurm()):
            print("absent", launcher, flush=True)
            continue
        for name in [word for word in NAMES if word in sys.argv] or NAMES:
            result = attempt(launcher, name)
            print("FAIL" if result.returncode else "pass", launcher, name, flush=True)
            if result.returncode:
                print(result.stdout, result.stderr, flush=True)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
