! Checks private and firstprivate automatic and allocatable arrays.
program main
  implicit none
  call work(13)
  print '(a)', 'ok'
contains
  subroutine work(n)
    integer, intent(in) :: n
    integer :: automatic(0:n-1), first(n), res(37), i, k
    integer, allocatable :: held(:), seed(:)
    allocate(held(-n:-1), seed(2:n+1))
    first = 3
    seed(:) = [(k, k = 1, n)]
    !$acc parallel loop gang private(automatic, held) firstprivate(first, seed) copyout(res)
    do i = 1, 37
      !$acc loop vector
      do k = 1, n
        automatic(k-1) = i*first(k)
        held(-k) = i + seed(k+1)
      end do
      res(i) = automatic(mod(i, n)) + held(-1 - mod(i, n))
    end do
    if (any(res /= [(4*i + 1 + mod(i, n), i = 1, 37)])) then
      print *, 'got', res
      stop 1
    end if
  end subroutine
end program
