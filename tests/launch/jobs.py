"""Jobs that run while a test looks at them."""
import contextlib
import subprocess
import time
from pathlib import Path

from harness import BUILD, PLUMBRUN, PROGRAMS

PROBE = BUILD / "tests" / "bootstrap_probe"
OPENMPI = PROGRAMS / "openmpi"


@contextlib.contextmanager
def running(*words, **options):
    """Starts plumbrun with pipes on all three streams, and makes sure that it ends."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([PLUMBRUN, *map(str, words)], text=True, **{**pipes, **options}) as job:
        try:
            yield job
        finally:
            job.kill()


def status_field(process, name):
    """A line of /proc/PID/status, or None once the process has gone."""
    try:
        lines = Path(f"/proc/{process}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return next(line.split()[1] for line in lines if line.startswith(name + ":"))


def alive(process):
    return status_field(process, "State") not in (None, "Z", "X")


def survivors(processes):
    """Those that are still alive after a generous wait."""
    deadline = time.monotonic() + 30
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return [process for process in processes if alive(process)]
