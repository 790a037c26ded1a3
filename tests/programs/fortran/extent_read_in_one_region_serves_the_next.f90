! flang reads the extents of `a` inside the first region, and uses them again for the section and on the host.
module fills
contains
  subroutine fill(a, total)
    integer :: a(:, :), total, i, t
    !$acc kernels copyout(a)
    a = 2
    !$acc end kernels
    do t = 1, 3
      !$acc parallel loop copy(a(:, t))
      do i = 1, size(a, 1)
        a(i, t) = a(i, t) + t
      end do
    end do
    !$acc kernels
    a = a * 2
    !$acc end kernels
    a = a + size(a, 2)
    total = sum(a)
  end subroutine
end module

use fills
integer :: a(100, 3), total
call fill(a, total)
if (total == 100 * (9 + 11 + 13)) print '(a)', 'ok'
end
