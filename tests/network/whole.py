"""Every case and workload, on three layouts of pretend hosts and two providers.

It takes minutes, so it is no part of ctest: `cmake --build --preset release -t whole_cluster`.
Arguments narrow it to the named layouts, providers, workloads and cases.
"""
import itertools
import shlex
import subprocess
import sys

from cluster import (PROVIDERS, WHICH_LIBRARY, launcher, on_hosts, ranks_in,
                     skip_without_namespaces)
from harness import PROGRAMS, SOURCE, run

LAYOUTS = ("2,2", "1,1,1,1", "3,1,2")
WORKLOADS = ("lammps", "hpcc", "hdf5", "mpi4py", "mumps", "petsc", "scalapack")
CASES = sorted(path.stem for path in (SOURCE / "tests" / "cases").glob("*.c"))


def attempt(name: str, layout: str, provider: str) -> subprocess.CompletedProcess[str]:
    if name == "which_library":
        return on_hosts(layout, WHICH_LIBRARY, ranks_in(layout), OFI_PROVIDER=provider)
    if name in CASES:
        return on_hosts(layout, PROGRAMS / name, OFI_PROVIDER=provider)
    result: subprocess.CompletedProcess[str] = run(
        SOURCE / "tests" / "workloads" / f"{name}.sh", timeout=300,
        env={"MPIRUN": shlex.join(launcher(layout, OFI_PROVIDER=provider))})
    return result


def main() -> int:
    skip_without_namespaces()
    axes = (LAYOUTS, PROVIDERS, (*WORKLOADS, *CASES))
    unknown = set(sys.argv[1:]).difference(*axes)
    if unknown:
        sys.exit(f"no such layout, provider, workload or case: {' '.join(sorted(unknown))}")
    layouts, providers, names = ([word for word in axis if word in sys.argv] or axis
                                 for axis in axes)
    failures = 0
    for layout, provider, name in itertools.product(layouts, providers, ["which_library", *names]):
        result = attempt(name, layout, provider)
        print("FAIL" if result.returncode else "pass", layout, provider, name, flush=True)
        if result.returncode:
            print(result.stdout, result.stderr, flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
