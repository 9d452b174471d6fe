"""Rank 1 is late with an object."""
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
world.Barrier()
if world.rank == 1:
    time.sleep(1)
    world.send("object", 0)
else:
    world.recv(source=1)  # waits
