! Checks _OPENACC, macros inside directives, and directives that the preprocessor removes.
#define COUNT 101
#define RESULT(x) copyout(x)
program main
  implicit none
  integer :: a(COUNT), i, defined_flag
  defined_flag = 0
#ifdef _OPENACC
  defined_flag = 1
#else
  !$acc no such directive
#endif
  !$acc parallel loop &
  !$acc RESULT(a(1:COUNT))
  do i = 1, COUNT
    a(i) = i + COUNT
  end do
  if (defined_flag /= 1) then
    print *, 'got', defined_flag
    stop 1
  end if
  if (any(a /= [(i + 101, i = 1, 101)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
end program
