! Starts copies of itself, which send back their command lines.
program spawn
  use mpi
  use checks
  implicit none
  character(4096) :: commands(2)
  character(12) :: words(2, 3)
  character(32) :: line
  integer :: family, child, codes(2), ierror

  call MPI_Init(ierror)
  call MPI_Comm_get_parent(family, ierror)
  if (family /= MPI_COMM_NULL) then
    call report
  else
    call get_command_argument(0, commands(1))
    commands(2) = commands(1)
    words(1, :) = [character(12) :: ' one', 'two words', '']
    words(2, :) = [character(12) :: 'other', '', '']

    call MPI_Comm_spawn(commands(1), words(1, :), 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, family, &
                        MPI_ERRCODES_IGNORE, ierror)
    call expect([character(16) :: 'one|two words|'])
    call MPI_Comm_spawn(commands(1), MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, family, &
                        codes, ierror)
    call expect([character(16) :: ''])
    call MPI_Comm_spawn_multiple(2, commands, words, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                                 MPI_COMM_SELF, family, codes, ierror)
    call check(all(codes == MPI_SUCCESS), 'each child has a code')
    call expect([character(16) :: 'one|two words|', 'other|'])
    print '(a)', 'passed'
  end if
  call MPI_Finalize(ierror)

contains

  subroutine report
    character(16) :: word
    integer :: position
    line = ''
    do position = 1, command_argument_count()
      call get_command_argument(position, word)
      line = trim(line) // trim(word) // '|'
    end do
    call MPI_Send(line, len(line), MPI_CHARACTER, 0, 0, family, ierror)
    call MPI_Comm_disconnect(family, ierror)
  end subroutine

  subroutine expect(lines)
    character(*), intent(in) :: lines(:)
    do child = 1, size(lines)
      call MPI_Recv(line, len(line), MPI_CHARACTER, child - 1, 0, family, MPI_STATUS_IGNORE, ierror)
      call check(line == lines(child), 'the arguments are ' // lines(child) // ', not ' // line)
    end do
    call MPI_Comm_disconnect(family, ierror)
  end subroutine
end program
