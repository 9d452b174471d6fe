! The callbacks of module.f90, which record how they were called.
module callbacks
  use mpi
  implicit none
  integer :: seen_handle = -1, seen_code = -1
  integer(MPI_ADDRESS_KIND) :: seen_value = -1
contains
  subroutine append_digits(in, inout, count, datatype)
    integer :: count, datatype, in(count), inout(count)
    seen_handle = datatype
    inout = in * 10**len_trim(decimal(inout(1))) + inout
  end subroutine

  character(12) function decimal(number)
    integer :: number
    write (decimal, '(i0)') number
  end function

  subroutine note_error(handle, code)
    integer :: handle, code, ierror
    seen_handle = handle
    call MPI_Error_class(code, seen_code, ierror)
  end subroutine

  subroutine copy_adding_state(owner, keyval, extra_state, value, copy, flag, ierror)
    integer :: owner, keyval, ierror
    integer(MPI_ADDRESS_KIND) :: extra_state, value, copy
    logical :: flag
    copy = value + extra_state
    flag = .true.
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_deletion(owner, keyval, value, extra_state, ierror)
    integer :: owner, keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, extra_state
    seen_handle = owner
    seen_value = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine query_request(extra_state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: status(MPI_STATUS_SIZE), ierror
    status(MPI_TAG) = int(extra_state)
    call MPI_Status_set_cancelled(status, .false., ierror)
    call MPI_Status_set_elements(status, MPI_INTEGER, 3, ierror)
  end subroutine

  subroutine free_request(extra_state, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
    seen_value = extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel_request(extra_state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror
    seen_code = merge(1, 0, complete)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine write_shifted(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    integer :: userbuf(*), datatype, count, filebuf(*), ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    filebuf(1:count) = userbuf(position + 1:position + count) + int(extra_state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine extent_in_file(datatype, extent, extra_state, ierror)
    integer :: datatype, ierror
    integer(MPI_ADDRESS_KIND) :: extent, extra_state, lower
    call MPI_Type_get_extent(datatype, lower, extent, ierror)
  end subroutine
end module
