! Each of these builds without -acc=strict.
! flags: -acc=strict
module first
  real :: table(9)
end module

module second
  use first
  real :: raw(9)
  !$acc declare create(table) ! error-here: own variables
  !$acc declare deviceptr(raw) ! error-here: on a module's `declare`
  !$acc routine seq ! error-here: where it can apply
end module

subroutine liberties(a, b, p, n)
  real :: a(n, n), b(*), x, y
  real, pointer :: p(:)
  common /work/ x, y
  !$acc declare present(b) ! error-here: assumed size
  !$acc declare present(a, b) ! error-here: more than once
  !$acc enter data copyin(/work/) ! error-here: needs a `declare link`
  !$acc enter data copyin(p(1:n:2)) ! error-here: must be contiguous
  !$acc parallel loop collapse(2) deviceptr(p) ! error-here: tightly nested ! error-here: plain dummy argument
  do j = 1, n
    k = j
    do i = 1, n
      !$acc atomic capture ! error-here: has no `end atomic`
      a(i, k) = p(1)
      p(1) = p(1) + 1
    end do
  end do
  !$acc end parallel ! error-here: doesn't name the construct
  !$acc parallel loop collapse(2) ! error-here: can't apply to `do concurrent`
  do concurrent (i=1:n, j=1:n)
    a(i, j) = 0
  end do
  !$acc data copy(a)
  if (n > 9) return ! error-here: leaves a structured block
  !$acc end data
end subroutine
