! Checks character arrays of fixed and assumed length, with substrings, padding and comparison in a kernel.
program main
  implicit none
  character(5) :: words(0:22)
  integer :: i
  words = [(merge('apple', 'pear ', mod(i, 2) == 0), i = 0, 22)]
  call mark(words, 'pear')
  if (any(words /= [(merge('appl', 'no  ', mod(i, 2) == 0)//achar(65 + i), i = 0, 22)])) then
    print *, 'got', words
    stop 1
  end if
  print '(a)', 'ok'
contains
  subroutine mark(w, key)
    character(*) :: w(0:), key
    integer :: i
    !$acc parallel loop copy(w) copyin(key)
    do i = 0, 22
      if (w(i) == key) w(i) = 'no'
      w(i)(len(w):len(w)) = achar(iachar('A') + i)
    end do
  end subroutine
end program
