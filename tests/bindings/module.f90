! use mpi: each kind of argument that is converted, and each kind of callback.
program module
  use, intrinsic :: iso_c_binding
  use callbacks
  use checks
  implicit none
  integer :: rank, ranks, provided, ierror

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call strings
  call requests
  call handle_arrays
  call operations
  call error_handlers
  call attributes
  call generalized_requests
  call windows
  call files
  call MPI_Finalize(ierror)
  if (rank == 0) print '(a)', 'passed'

contains

  subroutine strings
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: text
    integer :: length, info
    logical :: found
    call MPI_Get_library_version(text, length, ierror)
    call check(text(1:5) == 'Plumb' .and. length == len_trim(text), 'a result is padded')
    call MPI_Comm_set_name(MPI_COMM_SELF, ' me  ', ierror)
    call MPI_Comm_get_name(MPI_COMM_SELF, text, length, ierror)
    call check(text == ' me' .and. length == 3, 'a name keeps only its leading blanks')

    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, ' key ', '  a value ', ierror)
    call MPI_Info_get_nthkey(info, 0, text, ierror)
    call check(text == 'key', 'a key loses its blanks')
    call MPI_Info_get(info, 'key', len(text), text, found, ierror)
    call check(found .and. text == 'a value', 'a value loses its blanks')
    call MPI_Info_get(info, 'other', len(text), text, found, ierror)
    call check(.not. found .and. text == 'a value', 'a missing key leaves the value alone')
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine requests
    integer, parameter :: many = 40
    integer :: handles(many), statuses(MPI_STATUS_SIZE, many), indices(many), tag, which, count
    integer, asynchronous :: got(many)
    logical :: done
    do tag = 1, many
      call MPI_Irecv(got(tag), 1, MPI_INTEGER, 0, tag, MPI_COMM_SELF, handles(tag), ierror)
    end do
    call MPI_Testany(many, handles, which, done, MPI_STATUS_IGNORE, ierror)
    call check(.not. done .and. which == MPI_UNDEFINED, 'MPI_UNDEFINED is not shifted')
    call MPI_Send(1, 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, ierror)
    call MPI_Waitany(many, handles, which, MPI_STATUS_IGNORE, ierror)
    call check(which == 1 .and. handles(1) == MPI_REQUEST_NULL, 'an index counts from 1')
    call MPI_Send(2, 1, MPI_INTEGER, 0, 2, MPI_COMM_SELF, ierror)
    call MPI_Waitsome(many, handles, count, indices, MPI_STATUSES_IGNORE, ierror)
    call check(count == 1 .and. indices(1) == 2, 'indices count from 1')
    do tag = 3, many
      call MPI_Send(tag, 1, MPI_INTEGER, 0, tag, MPI_COMM_SELF, ierror)
    end do
    call MPI_Waitall(many, handles, statuses, ierror)
    call check(all(handles == MPI_REQUEST_NULL), 'completed requests become null')
    call check(all(statuses(MPI_TAG, 3:) == got(3:)), 'each request has its status')
  end subroutine

  subroutine handle_arrays
    integer :: ring, request, datatype, integers(3), types(3), dims(1), coords(1), bytes
    integer(MPI_ADDRESS_KIND) :: places(2) = [0, 4], addresses(2)
    integer :: ones(2) = 1
    integer, asynchronous :: sent(2), got(2)
    logical :: periods(1)
    call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., ring, ierror)
    call MPI_Cart_get(ring, 1, dims, periods, coords, ierror)
    call check(periods(1) .eqv. .true., 'LOGICALs come back')
    sent = rank
    call MPI_Ineighbor_alltoallw(sent, ones, places, [MPI_INTEGER, MPI_INTEGER], got, ones, &
                                 places, [MPI_INTEGER, MPI_INTEGER], ring, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call check(all(got == modulo([rank - 1, rank + 1], ranks)), 'types for each neighbour')
    call MPI_Comm_free(ring, ierror)

    call MPI_Type_create_struct(2, ones, places, [MPI_REAL, MPI_LOGICAL], datatype, ierror)
    types = -7
    call MPI_Type_get_contents(datatype, 3, 2, 3, integers, addresses, types, ierror)
    call check(all(types == [MPI_REAL, MPI_LOGICAL, -7]), 'only the handles given are stored')
    call MPI_Type_free(datatype, ierror)
    call MPI_Sizeof(places, bytes, ierror)
    call check(bytes == 8, 'MPI_SIZEOF gives the size of an element')
  end subroutine

  subroutine operations
    integer :: op, digits(1), peer
    call MPI_Op_create(append_digits, .false., op, ierror)
    call MPI_Allreduce([rank + 1], digits, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierror)
    call check(digits(1) == sum([(peer * 10**(ranks - peer), peer = 1, ranks)]), 'rank order')
    call MPI_Reduce_local([1], digits, 1, MPI_INTEGER, op, ierror)
    call check(seen_handle == MPI_INTEGER, 'an operation is given a Fortran datatype')
    call MPI_Op_free(op, ierror)
  end subroutine

  subroutine error_handlers
    integer :: handler, comm, code, size
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
    call MPI_Comm_create_errhandler(note_error, handler, ierror)
    call MPI_Comm_set_errhandler(comm, handler, ierror)
    call MPI_Send(rank, 1, MPI_INTEGER, ranks, 0, comm, code)
    call check(code /= MPI_SUCCESS .and. seen_code == MPI_ERR_RANK, 'the handler has the code')
    call check(seen_handle == comm, 'the handler has the Fortran communicator')
    call MPI_Comm_free(comm, ierror)

    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, ierror)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler, ierror)
    call MPI_Comm_size(123456, size, code)
    call check(seen_code == MPI_ERR_COMM, 'a number that is no handle is refused')
    call MPI_Type_size(-1, size, code)
    call check(seen_code == MPI_ERR_TYPE, 'a negative handle is refused')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, ierror)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL, ierror)
    call MPI_Errhandler_free(handler, ierror)
  end subroutine

  subroutine attributes
    integer(MPI_ADDRESS_KIND), parameter :: large = 2_MPI_ADDRESS_KIND**40, step = 3
    integer(MPI_ADDRESS_KIND) :: value
    integer :: keyval, first, second, freed
    logical :: found
    call MPI_Type_create_keyval(copy_adding_state, note_deletion, keyval, step, ierror)
    call MPI_Type_dup(MPI_REAL, first, ierror)
    call MPI_Type_set_attr(first, keyval, large, ierror)
    call MPI_Type_dup(first, second, ierror)
    call MPI_Type_get_attr(second, keyval, value, found, ierror)
    call check(found .and. value == large + step, 'the copy callback has value and state')
    freed = first
    call MPI_Type_free(first, ierror)
    call check(seen_handle == freed .and. seen_value == large, 'the delete callback has both')
    call MPI_Type_free(second, ierror)
    call MPI_Type_free_keyval(keyval, ierror)
  end subroutine

  subroutine generalized_requests
    integer(MPI_ADDRESS_KIND) :: state = 17
    integer :: request, status(MPI_STATUS_SIZE), count
    call MPI_Grequest_start(query_request, free_request, cancel_request, state, request, ierror)
    call MPI_Cancel(request, ierror)
    call check(seen_code == 0, 'cancel is told that the request is not complete')
    call MPI_Grequest_complete(request, ierror)
    call MPI_Wait(request, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, count, ierror)
    call check(status(MPI_TAG) == 17 .and. count == 3, 'query fills the status')
    call check(seen_value == 17, 'free has the state')
  end subroutine

  subroutine windows
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 4, start = 0
    integer(MPI_ADDRESS_KIND) :: value, address
    integer, pointer, volatile :: cell
    type(c_ptr) :: base
    integer :: window
    logical :: found
    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window, ierror)
    call c_f_pointer(base, cell)
    call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, found, ierror)
    call check(found .and. value == bytes, 'MPI_WIN_SIZE is the size itself')
    call MPI_Win_get_attr(window, MPI_WIN_BASE, value, found, ierror)
    call MPI_Get_address(cell, address, ierror)
    call check(value == address, 'MPI_WIN_BASE is the address')
    call MPI_Win_fence(0, window, ierror)
    call MPI_Put(rank, 1, MPI_INTEGER, modulo(rank + 1, ranks), start, 1, MPI_INTEGER, window, ierror)
    call MPI_Win_fence(0, window, ierror)
    call check(cell == modulo(rank - 1, ranks), 'a put arrives')
    call MPI_Win_free(window, ierror)
  end subroutine

  subroutine files
    integer(MPI_OFFSET_KIND), parameter :: start = 0
    integer(MPI_ADDRESS_KIND), parameter :: shift = 100
    integer(MPI_OFFSET_KIND) :: displacement
    integer :: file, got(2), etype, filetype
    character(MPI_MAX_DATAREP_STRING) :: datarep
#ifdef FOR_mpich
    ! MPICH 4.0's module leaves it out.
    external MPI_CONVERSION_FN_NULL
#endif
    call MPI_Register_datarep('shifted', MPI_CONVERSION_FN_NULL, write_shifted, extent_in_file, &
                              shift, ierror)
    call MPI_File_open(MPI_COMM_SELF, 'numbers' // decimal(rank), &
                       MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &
                       file, ierror)
    call MPI_File_set_view(file, start, MPI_INTEGER, MPI_INTEGER, 'shifted ', MPI_INFO_NULL, ierror)
    call MPI_File_get_view(file, displacement, etype, filetype, datarep, ierror)
    call check(datarep == 'shifted' .and. etype == MPI_INTEGER, 'the view comes back')
    call MPI_File_write_at(file, start, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_read_at(file, start, got, 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call check(all(got == [101, 102]), 'writes are converted, and reads are not')
    call MPI_File_close(file, ierror)
    call check(file == MPI_FILE_NULL, 'a closed file becomes null')
  end subroutine
end program
