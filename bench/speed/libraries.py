"""The MPI libraries to compare, and how each is built against and started."""
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

CONDA_PACKAGES = {"ompi5": "openmpi=5", "mpich5": "mpich=5", "impi": "impi_rt"}


@dataclass
class Library:
    name: str
    launcher: list[str]
    compiler: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def compile(self, source: Path, program: Path) -> None:
        subprocess.run([*self.compiler, "-O2", "-w", "-pthread", str(source), "-o", str(program)],
                       check=True, env={**os.environ, "OMPI_CC": "gcc", "MPICH_CC": "gcc"})

    def run(self, command: list[str], folder: Path) -> str:
        done = subprocess.run([*self.launcher, *command], env={**os.environ, **self.environment},
                              cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=900)
        if done.returncode != 0:
            raise SystemExit(f"{self.name} failed on {' '.join(command)}:\n{done.stderr}")
        return done.stdout


def install_peers(folder: Path) -> None:
    for name, package in CONDA_PACKAGES.items():
        if not (folder / name).exists():
            subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix",
                            str(folder / name), "--channel", "conda-forge", package], check=True)


def find_libraries(plumbrun: Path, peers: Path, ranks: int, copies: bool) -> list[Library]:
    """Plumb first. Each peer gets the options under which it is fastest on one node."""
    crowded = ranks > len(os.sched_getaffinity(0))
    count = ["-n", str(ranks)]
    # A lone rank is there for its threads.
    binding = "none" if crowded or ranks == 1 else "core"

    def open_mpi(name: str, mpirun: str, mpicc: str, btl: str, denial: dict[str, str]) -> Library:
        settings = {"pml": "ob1", "btl": f"self,{btl}", "mpi_yield_when_idle": str(int(crowded)),
                    **({} if copies else denial)}
        return Library(name, [mpirun, *count, "--allow-run-as-root", "--oversubscribe",
                              "--bind-to", binding], [mpicc],
                       {f"OMPI_MCA_{key}": value for key, value in settings.items()})

    found = [
        Library("plumb", [str(plumbrun), *count, "--bind-to", binding], ["mpicc.openmpi"],
                {"PLUMB_CROSS_PROCESS_COPY": str(int(copies))}),
        open_mpi("ompi4", "mpirun.openmpi", "mpicc.openmpi", "vader",
                 {"btl_vader_single_copy_mechanism": "none"}),
    ]
    if (peers / "ompi5").exists():
        found.append(open_mpi("ompi5", f"{peers}/ompi5/bin/mpirun", f"{peers}/ompi5/bin/mpicc",
                              "sm", {"smsc": "^cma"}))
    mpich = [f"{peers}/mpich5/bin/mpicc", f"-Wl,-rpath,{peers}/mpich5/lib"]
    # MPICH never yields, so it is left out where ranks share cores.
    if (peers / "mpich5").exists() and not crowded:
        found.append(Library(
            "mpich5", [f"{peers}/mpich5/bin/mpiexec", *count, "-bind-to", binding], mpich,
            {"MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo",
             **({} if copies else {"MPIR_CVAR_CH4_CMA_ENABLE": "0"})}))
    # Intel MPI runs a program built for MPICH. It is left out where copies must be denied.
    if (peers / "mpich5").exists() and (peers / "impi").exists() and copies:
        polite = {"I_MPI_THREAD_YIELD": "2", "I_MPI_SPIN_COUNT": "1"} if crowded else {}
        found.append(Library(
            "impi", [f"{peers}/impi/bin/mpiexec.hydra", "-launcher", "fork", *count,
                     "-genv", "LD_PRELOAD", f"{peers}/impi/lib/libmpi.so.12"], mpich,
            {"I_MPI_ROOT": f"{peers}/impi", "I_MPI_FABRICS": "shm", **polite}))
    return found
