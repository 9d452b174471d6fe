module checks
  implicit none
contains
  subroutine check(condition, claim)
    logical, intent(in) :: condition
    character(*), intent(in) :: claim
    if (condition) return
    write (0, '(2a)') 'untrue: ', claim
    error stop 1
  end subroutine
end module
