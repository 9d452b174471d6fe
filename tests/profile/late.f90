! Rank 1 is late for a broadcast, once the profile is on again.
program late
  use mpi
  implicit none
  integer :: rank, error, values(5) = 0
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Pcontrol(0)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Pcontrol(1)
  if (rank == 1) call execute_command_line("sleep 1")
  call MPI_Bcast(values, 5, MPI_INTEGER, 1, MPI_COMM_WORLD, error) ! waits
  call MPI_Finalize(error)
end program
