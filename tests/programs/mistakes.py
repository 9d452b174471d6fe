"""A sample of the mistakes of mistakes.c, at 2 ranks: mistakes.py NAME"""
import ctypes
import sys
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
world.Set_errhandler(MPI.ERRORS_ARE_FATAL)
name, rank, other = sys.argv[1], world.rank, world.rank ^ 1
a, b = array("d", [0] * 8), array("d", [0] * 8)

if name == "bad-rank":
    world.Send(a, 99)  # bad-rank
elif name == "crash" and rank == 1:
    ctypes.string_at(8)  # crash
elif name == "abort" and rank == 1:
    world.Abort(3)  # abort
elif name == "polling":
    request = world.Irecv(b, other)
    while not request.Test():  # polling
        pass
elif name == "wrong-type" and rank == 0:
    world.Send(array("i", [0] * 4), 1)  # wrong-type
elif name == "wrong-type":
    world.Recv(b, 0)  # wrong-type
elif name == "needs-buffering":
    world.send("hello", other)  # needs-buffering
    world.recv(source=other)
elif name == "changed-buffer":
    request = world.Isend(a, other)  # changed-buffer
    a[7] = 1
    world.Recv(b, other)
    request.Wait()
world.Barrier()
