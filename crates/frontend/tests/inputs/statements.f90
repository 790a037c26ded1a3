module grid
  implicit none
  private
  type, public :: cell
    real, allocatable :: u(:,:)
  contains
    procedure :: clear
  end type
  real, public :: table(4)
  !$acc declare create(table)
  interface
    module subroutine apart(a)
      !$acc routine seq
      real :: a(:)
    end subroutine
  end interface
  public apart
contains
  subroutine clear(self)
    class(cell) :: self
    !$ACC KERNELS COPY(SELF%U(:, ::2), self % u(1,1)) &  ! trailing
    ! between
    !$acc & IF(allocated(self%u)) as&
    !$acc&ync(2)
    self%u = 0
    !$acc endkernels
  end subroutine
end module

submodule (grid) parts
  integer :: calls
  !$acc declare copyin(calls)
contains
  module procedure apart
    !$acc update self(a)
  end procedure
end submodule

subroutine legacy(a, n)
  parameter (m = 3)
  dimension a(n, *)
  !$acc declare present(a(:,:)) create(/work/)
  common /work/ p, q(2) /other/ r
  twice(x) = 2*x
  q(1) = twice(1.0)
  !$acc enter data copyin(m)
  !$acc data copyin(m, a(:, 1:m))
  if (n == 0) return
  !$acc end data
end

use grid
integer :: i, j, total, old
type(cell) :: c
real :: a(3, 3)
allocate(c%u(2, 2)); call c%clear(); call apart(table); call legacy(a, 3)
total = 0; goto 5
!$acc parallel loop reduction(+:total)
5 outer: do i = 1, 3
  !$acc loop seq
  do j = 1, 3
    if (j > i) cycle outer
    !$acc cache(a(i, :))
    !$acc atomic capture
    old = total; total = total + 1
    !$acc end atomic
  end do
end do outer
!$acc end parallel loop
select case (total)
case (6)
  block
    logical :: same
    same = .true.
    !$acc serial reduction(.eqv.:same)
    call inner
    !$acc end serial
  end block
end select
print '(a, i0)', 'it''s ! not; a &
    &comment ', total
contains
  subroutine inner
    !$acc atomic
    total = total + 1
  end subroutine
end
