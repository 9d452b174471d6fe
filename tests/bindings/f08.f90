! use mpi_f08: what Open MPI's module and MPICH's have in common.
module f08_callbacks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
contains
  subroutine add_if_integer(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:), inout(:)
    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    if (datatype == MPI_INTEGER) inout = in + inout
  end subroutine
end module

program f08
  use checks
  use f08_callbacks
  implicit none
  type(MPI_Comm) :: comm
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: statuses(2)
  type(MPI_Op) :: op
  type(c_ptr) :: detached
  integer :: rank, ranks, total, keyval, length
  integer, asynchronous :: got
  integer, target :: space(256)
  integer(MPI_ADDRESS_KIND) :: value = 42
  character(MPI_MAX_OBJECT_NAME) :: name
  logical :: found
  double precision :: started

  call MPI_Init()
  started = MPI_Wtime()
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, value)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, value)
  call MPI_Comm_idup(MPI_COMM_WORLD, comm, requests(1))
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
  value = 0
  call MPI_Comm_get_attr(comm, keyval, value, found)
  call check(found .and. value == 42, 'the module has its own MPI_COMM_DUP_FN')
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval)
  call MPI_Comm_free_keyval(keyval)
  call MPI_Comm_rank(comm, rank)
  call MPI_Comm_size(comm, ranks)

  call MPI_Comm_set_name(comm, 'ring ')
  call MPI_Comm_get_name(comm, name, length)
  call check(name == 'ring' .and. length == 4, 'strings pass with their lengths')

  call MPI_Buffer_attach(space, 1024)
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 5, comm, requests(1))
  call MPI_Ibsend(rank, 1, MPI_INTEGER, modulo(rank + 1, ranks), 5, comm, requests(2))
  call MPI_Waitall(2, requests, statuses)
  call MPI_F_sync_reg(got)
  call check(got == modulo(rank - 1, ranks) .and. statuses(1)%MPI_SOURCE == got, 'TYPE(MPI_Status)')
  call MPI_Buffer_detach(detached, length)
  call check(c_associated(detached, c_loc(space)), 'the detached buffer has an address')

  call MPI_Op_create(add_if_integer, .true., op)
  total = 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, op, comm)
  call check(total == ranks, 'an operation is given a TYPE(MPI_Datatype)')
  call MPI_Op_free(op)

  call check(MPI_Aint_diff(MPI_Aint_add(value, value), value) == value, 'address arithmetic')
  call check(MPI_Wtime() >= started, 'time does not go back')
  call MPI_Comm_free(comm)
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'passed'
end program
