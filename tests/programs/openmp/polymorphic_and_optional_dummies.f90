! A clause acts on all of a polymorphic dummy, even if nothing else uses it, and an absent one may be firstprivate.
! flags: -mp=gpu
program main
  implicit none
  type base
    integer :: k = 2
  end type
  type, extends(base) :: derived
    real, allocatable :: v(:)
  end type
  type(derived) :: y
  allocate(y%v(10))
  call place(y)
  call fill()
  call fetch(y)
  if (any(y%v /= 5)) stop 1
  print '(a)', 'ok'
contains
  subroutine place(x)
    class(base) :: x
    !$omp target enter data map(to: x)
  end subroutine
  subroutine fill(w)
    real, optional, allocatable :: w(:)
    integer :: i
    !$omp target teams distribute parallel do firstprivate(w)
    do i = 1, 10
      y%v(i) = 5
      if (present(w)) y%v(i) = w(1)
    end do
  end subroutine
  subroutine fetch(x)
    class(base) :: x
    !$omp target update from(x)
  end subroutine
end program
