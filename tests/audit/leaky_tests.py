"""For the pytest plugin to run. One of these tests must fail."""
from typing import Iterator

import pytest
from mpi4py import MPI


@pytest.fixture(scope="module")
def shared() -> MPI.Comm:
    return MPI.COMM_WORLD.Dup()


@pytest.fixture
def freed_later() -> Iterator[list[MPI.Comm]]:
    communicators: list[MPI.Comm] = []
    yield communicators
    for communicator in communicators:
        communicator.Free()


def test_uses_fixtures(shared: MPI.Comm, freed_later: list[MPI.Comm]) -> None:
    freed_later.append(shared.Dup())
    assert MPI.COMM_WORLD.allreduce(1) == 2


def test_leaks() -> None:
    assert MPI.COMM_WORLD.Dup().size == 2  # leaked


@pytest.mark.mpi_leaks
def test_may_leak() -> None:
    assert MPI.COMM_WORLD.Dup().size == 2
