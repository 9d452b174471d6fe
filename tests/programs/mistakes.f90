! A sample of the mistakes of mistakes.c, at 2 ranks: mistakes NAME
program mistakes
  use mpi
  implicit none
  character(32) :: name
  integer :: rank, other, error, request, ints(8)
  double precision, asynchronous :: a(8), b(8)
  ints = 0
  a = 0
  call get_command_argument(1, name)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank
  select case (name)
  case ("bad-rank")
    call MPI_Send(a, 1, MPI_DOUBLE_PRECISION, 99, 0, MPI_COMM_WORLD, error) ! bad-rank
  case ("abort")
    if (rank == 1) call MPI_Abort(MPI_COMM_WORLD, 3, error) ! abort
  case ("wrong-type")
    if (rank == 0) call MPI_Send(ints, 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error) ! wrong-type
    if (rank == 1) call MPI_Recv(b, 4, MPI_REAL8, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! wrong-type
  case ("needs-buffering")
    call MPI_Send(a, 1, MPI_REAL8, other, 0, MPI_COMM_WORLD, error) ! needs-buffering
    call MPI_Recv(b, 1, MPI_REAL8, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  case ("changed-buffer")
    call MPI_Isend(a, 8, MPI_REAL8, other, 0, MPI_COMM_WORLD, request, error) ! changed-buffer
    a(8) = 1
    call MPI_Recv(b, 8, MPI_REAL8, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end select
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
