! include 'mpif.h': MPI-1's INTEGER forms, the sentinels, and the calls that Open MPI 5 added.
program header
  use checks
  implicit none
  include 'mpif.h'
  integer :: rank, ranks, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call integer_datatypes
  call integer_attributes
  call sentinels
  call odd_status
  call newer_calls
  call MPI_Finalize(ierror)
  if (rank == 0) print '(a)', 'passed'

contains

  subroutine integer_datatypes
    integer :: values(4), first, third, datatype, extent, bound
    call MPI_Address(values(1), first, ierror)
    call MPI_Address(values(3), third, ierror)
    call check(third - first == 8, 'INTEGER addresses subtract')

    call MPI_Type_hvector(2, 1, 12, MPI_INTEGER, datatype, ierror)
    call MPI_Type_extent(datatype, extent, ierror)
    call check(extent == 16, 'the stride of MPI_TYPE_HVECTOR is an INTEGER')
    call MPI_Type_free(datatype, ierror)
    call check(datatype == MPI_DATATYPE_NULL, 'a freed handle becomes null')

    call MPI_Type_hindexed(2, [1, 1], [-4, 8], MPI_INTEGER, datatype, ierror)
    call MPI_Type_lb(datatype, bound, ierror)
    call check(bound == -4, 'negative INTEGER displacements keep their sign')
    call MPI_Type_free(datatype, ierror)

    call MPI_Type_struct(2, [1, 1], [0, 40], [MPI_REAL, MPI_UB], datatype, ierror)
    call MPI_Type_ub(datatype, bound, ierror)
    call check(bound == 40, 'MPI_UB sets the upper bound')
    call MPI_Type_free(datatype, ierror)
  end subroutine

  subroutine integer_attributes
    integer :: keyval, copy, value(2)
    integer(MPI_ADDRESS_KIND) :: wide
    logical :: found
    value = 7
    call MPI_Attr_get(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierror)
    call check(found .and. value(1) >= 32767 .and. value(2) == 7, 'MPI_TAG_UB is one INTEGER')

    call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, keyval, 0, ierror)
    call MPI_Attr_put(MPI_COMM_WORLD, keyval, -5, ierror)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
    call MPI_Comm_get_attr(copy, keyval, wide, found, ierror)
    call check(found .and. wide == -5, 'an INTEGER attribute is copied, and widens with its sign')
    call MPI_Comm_free(copy, ierror)
    call MPI_Attr_delete(MPI_COMM_WORLD, keyval, ierror)
    call MPI_Keyval_free(keyval, ierror)
  end subroutine

  subroutine sentinels
    integer, volatile :: value
    integer :: datatype, graph, sources, destinations, peer, values(ranks)
    integer(MPI_ADDRESS_KIND) :: address
    logical :: weighted
    value = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierror)
    call check(value == ranks, 'MPI_IN_PLACE')

    value = rank + 10
    call MPI_Get_address(value, address, ierror)
    call MPI_Type_create_struct(1, [1], [address], [MPI_INTEGER], datatype, ierror)
    call MPI_Type_commit(datatype, ierror)
    call MPI_Bcast(MPI_BOTTOM, 1, datatype, 0, MPI_COMM_WORLD, ierror)
    call check(value == 10, 'MPI_BOTTOM')
    call MPI_Type_free(datatype, ierror)

    values = rank
    call MPI_Alltoallw(MPI_IN_PLACE, 0, 0, MPI_DATATYPE_NULL, values, [(1, peer = 1, ranks)], &
                       [(4 * peer, peer = 0, ranks - 1)], [(MPI_INTEGER, peer = 1, ranks)], &
                       MPI_COMM_WORLD, ierror)
    call check(all(values == [(peer, peer = 0, ranks - 1)]), 'MPI_ALLTOALLW in place')

    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, rank, MPI_UNWEIGHTED, 1, rank, &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, ierror)
    call check(.not. weighted, 'MPI_UNWEIGHTED')
    call MPI_Comm_free(graph, ierror)
  end subroutine

  ! Of two statuses that lie one INTEGER apart, one lacks C's alignment.
  subroutine odd_status
    integer :: space(MPI_STATUS_SIZE + 1), start, got, count
    do start = 1, 2
      call MPI_Sendrecv(start, 1, MPI_INTEGER, 0, 9, got, 1, MPI_INTEGER, 0, MPI_ANY_TAG, &
                        MPI_COMM_SELF, space(start), ierror)
      call MPI_Get_count(space(start), MPI_INTEGER, count, ierror)
      call check(count == 1 .and. space(start - 1 + MPI_TAG) == 9, 'a status at any alignment')
    end do
  end subroutine

  subroutine newer_calls
    integer :: info, length, session, code, class
    character(16) :: text
    logical :: found
    ! The same calls with their hidden lengths in view.
    interface
      subroutine get_string(info, key, length, text, found, ierror, key_length, text_length) &
          bind(C, name='pmpi_info_get_string_')
        integer :: info, length, found, ierror
        character :: key(*), text(*)
        integer(8), value :: key_length, text_length
      end subroutine
      subroutine get_nth_pset(session, info, n, length, text, ierror, text_length) &
          bind(C, name='pmpi_session_get_nth_pset_')
        integer :: session, info, n, length, ierror
        character :: text(*)
        integer(8), value :: text_length
      end subroutine
    end interface
    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, 'colour', 'green', ierror)
    length = 3
    call MPI_Info_get_string(info, 'colour', length, text, found, ierror)
    call check(found .and. text == 'gre' .and. length == 5, 'a cut value, and its whole length')
    length = 0
    call get_string(info, 'colour', length, text, code, ierror, 6_8, -7_8)
    call check(code == 1 .and. text == 'gre' .and. length == 5, 'a length, whatever the string''s')
    call MPI_Info_free(info, ierror)

#ifdef FOR_openmpi
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
    call MPIX_Comm_is_revoked(MPI_COMM_SELF, found, code)
    call MPI_Error_class(code, class, ierror)
    call check(class == MPI_ERR_UNSUPPORTED_OPERATION, 'fault tolerance is refused')
#endif

    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session, ierror)
    length = 0
    call get_nth_pset(session, MPI_INFO_NULL, 0, length, text, ierror, -7_8)
    call check(length == len('mpi://WORLD'), 'a name''s length, whatever the string''s')
    length = len(text)
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text, ierror)
    call check(text(1:6) == 'mpi://' .and. length == len_trim(text), 'a process set has a name')
    call MPI_Session_finalize(session, ierror)
  end subroutine
end program
