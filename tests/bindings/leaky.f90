! Leaks one object through each of the two modules.
subroutine leak_datatype
  use mpi_f08
  type(MPI_Datatype) :: pair
  call MPI_Type_contiguous(2, MPI_REAL, pair) ! leak
end subroutine

program leaky
  use mpi
  integer :: comm, ierror
  call MPI_Init(ierror)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror) ! leak
  call leak_datatype
  call MPI_Finalize(ierror)
end program
