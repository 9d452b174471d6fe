! What MPICH's mpi_f08 has and Open MPI's lacks: array sections as buffers, and large counts.
program f08_mpich
  use checks
  use mpi_f08
  implicit none
  integer :: rank, ranks, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call blocking_sections
  call nonblocking_sections
  call refused_sections
  call large_counts
  call special_arguments
  call module_members
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'passed'

contains

  subroutine blocking_sections
    integer, parameter :: constants(4) = [1, 2, 3, 4]
    integer :: table(3, ranks), sums(4)
    table = -1
    call MPI_Allgather(rank, 1, MPI_INTEGER, table(2, :), 1, MPI_INTEGER, MPI_COMM_WORLD)
    call check(all(table(2, :) == [(i, i = 0, ranks - 1)]), 'a row is gathered into')
    call check(all(table(1:3:2, :) == -1), 'its gaps are left alone')
    sums = 0
    call MPI_Allreduce(constants(4:1:-2), sums(1:4:3), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check(all(sums == [4, 0, 0, 2] * ranks), 'sections of different strides are reduced')
  end subroutine

  subroutine nonblocking_sections
    integer, asynchronous :: from(4, 3, 2), to(14), cells(2)
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    type(MPI_Win) :: window
    integer :: count
    from = reshape([(i, i = 1, 24)], shape(from))
    to = 0
    call MPI_Irecv(to(1:14:2), 7, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1))
    call MPI_Isend(from(2:3, 1:3:2, :), 5, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2))
    call MPI_Waitall(2, requests, statuses)
    call MPI_Get_count(statuses(1), MPI_INTEGER, count)
    call check(count == 5 .and. all(to(1:14:2) == [2, 3, 10, 11, 14, 0, 0]), 'part of a section')
    call check(all(to(2:14:2) == 0), 'a receive steps over the gaps')

    call MPI_Igather(from(1, :, 1), 3, MPI_INTEGER, to, 3, MPI_INTEGER, 0, MPI_COMM_SELF, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call check(all(to(1:3) == [1, 5, 9]), 'a rank''s own block may have gaps')

    call MPI_Win_create(cells, 8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_SELF, window)
    call MPI_Win_fence(0, window)
    call MPI_Put(from(1, 1, :), 2, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, 2, MPI_INTEGER, window)
    call MPI_Win_fence(0, window)
    call check(all(cells == [1, 13]), 'a section is put')
    call MPI_Win_free(window)
  end subroutine

  subroutine refused_sections
    integer, asynchronous :: values(4)
    type(MPI_Request) :: request
    type(MPI_Comm) :: comm
    type(MPI_Win) :: window
    integer :: codes(4), class
    values = 0
    call MPI_Comm_dup(MPI_COMM_SELF, comm)
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Iallreduce(MPI_IN_PLACE, values(1:4:2), 2, MPI_INTEGER, MPI_SUM, comm, request, codes(1))
    call MPI_Isend(values(1:4:2), 1, MPI_INTEGER8, 0, 0, comm, request, codes(2))
    call MPI_Irecv(values(1:4:2), 3, MPI_INTEGER, 0, 0, comm, request, codes(3))
    call MPI_Win_create(values(1:4:2), 8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, comm, window, codes(4))
    do i = 1, size(codes)
      call MPI_Error_class(codes(i), class)
      call check(class == MPI_ERR_BUFFER, 'gaps that no datatype can describe are an error')
    end do
    call MPI_Comm_free(comm)
  end subroutine

  subroutine large_counts
    integer(MPI_COUNT_KIND), parameter :: one = 1, many = 2_MPI_COUNT_KIND**33
    integer(MPI_COUNT_KIND) :: bytes
    type(MPI_Datatype) :: datatype
    integer :: total
    call MPI_Type_contiguous(many, MPI_INTEGER, datatype)
    call MPI_Type_size(datatype, bytes)
    call check(bytes == 4 * many, 'a count has 64 bits')
    call MPI_Type_free(datatype)
    call MPI_Allreduce(1, total, one, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check(total == ranks, 'a call has both a buffer and a large count')
  end subroutine

  subroutine special_arguments
    integer, volatile :: value
    integer(MPI_ADDRESS_KIND) :: address
    integer :: sources, destinations
    type(MPI_Datatype) :: datatype
    type(MPI_Comm) :: graph
    logical :: flag
    value = rank + 10
    call MPI_Get_address(value, address)
    call MPI_Type_create_struct(1, [1], [address], [MPI_INTEGER], datatype)
    call MPI_Type_commit(datatype)
    call MPI_Bcast(MPI_BOTTOM, 1, datatype, 0, MPI_COMM_WORLD)
    call check(value == 10, 'MPI_BOTTOM')
    call MPI_Type_free(datatype)

    call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, [0], MPI_UNWEIGHTED, 1, [0], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, flag)
    call check(.not. flag, 'MPI_UNWEIGHTED')
    call MPI_Comm_free(graph)
    call check(MPI_STATUS_IGNORE%MPI_TAG == 0, 'nothing is stored in MPI_STATUS_IGNORE')
  end subroutine

  subroutine module_members
    class(*), allocatable :: anything
    integer :: bytes
    call MPI_Sizeof(1d0, bytes)
    call check(bytes == 8, 'MPI_SIZEOF')
    call check(MPI_COMM_WORLD /= MPI_COMM_SELF, 'handles differ')
    allocate (anything, source=MPI_COMM_SELF)
    call check(storage_size(anything) == 32, 'a handle goes into CLASS(*)')
  end subroutine
end program
