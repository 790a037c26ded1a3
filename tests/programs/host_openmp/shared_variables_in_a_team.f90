! Regions inside an OpenMP team or task name each kind of variable that it shares.
! flags: -mp
module team
  implicit none
  integer, parameter :: n = 1000, parts = 3
  integer, allocatable :: of_module(:, :)
contains
  subroutine fill(explicit, assumed, m, scale)
    integer :: m, scale, explicit(m, parts), assumed(:, :), i, t, offset
    integer :: automatic(m, parts), fixed(n, parts)
    integer, allocatable :: own(:, :)
    integer, pointer :: pointed(:, :)
    allocate(own(m, parts), pointed(m, parts))
    offset = scale - 2
    !$acc kernels copyout(explicit, assumed, automatic, fixed, own, pointed, of_module)
    explicit = 1; assumed = 2; automatic = 3; fixed = 4; own = 5; pointed = 6; of_module = 7
    !$acc end kernels
    !$omp parallel do num_threads(parts) private(i)
    do t = 1, parts
      !$acc parallel loop copy(explicit(:, t), assumed(:, t)) copyin(automatic(:, t), fixed(:, t)) &
      !$acc copyin(own(:, t), pointed(:, t), of_module(:, t)) firstprivate(offset)
      do i = 1, m
        explicit(i, t) = explicit(i, t) + (automatic(i, t) + fixed(i, t)) * scale + offset
        assumed(i, t) = assumed(i, t) + own(i, t) + pointed(i, t) + of_module(i, t) + t
      end do
    end do

    !$omp parallel num_threads(parts)
    !$omp master
    do t = 1, parts
      !$omp task firstprivate(t) private(i)
      !$acc parallel loop copy(explicit(:, t)) copyin(assumed(:, t), fixed(:, t))
      do i = 1, m
        explicit(i, t) = explicit(i, t) + assumed(i, t) - fixed(i, t)
      end do
      !$omp end task
    end do
    !$omp end master
    !$omp end parallel

    !$acc data copy(explicit) copyin(assumed, automatic, fixed, own, pointed, of_module)
    !$omp parallel do num_threads(parts) private(i)
    do t = 1, parts
      !$acc parallel loop present(explicit, assumed, own) default(present)
      do i = 1, m
        explicit(i, t) = explicit(i, t) + assumed(i, t) + automatic(i, t) + fixed(i, t) + own(i, t) + pointed(i, t)
      end do
    end do
    !$acc end data
  end subroutine
end module

use team
integer :: a(n, parts), b(n, parts)
allocate(of_module(n, parts))
call fill(a, b, n, 10)
if (all(b(:, 2) == 22) .and. all(a(:, 3) == 79 + 19 + 23 + 18)) print '(a)', 'ok'
end
