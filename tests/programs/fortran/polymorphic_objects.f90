! A polymorphic object is mapped at the size of its dynamic type, and keeps that type in kernels.
module shapes
  implicit none
  type :: base
    real :: factor = 2
    real, allocatable :: cells(:)
  contains
    procedure :: put_on_device
    procedure :: scale
    procedure, non_overridable :: cell
  end type
  type, extends(base) :: child
    real :: extra(4) = 7
  end type
  type :: holder
    integer :: tag = 0
    class(base), allocatable :: item
    class(base), pointer :: other => null()
  end type
contains
  subroutine put_on_device(this)
    class(base), intent(in) :: this
    !$acc enter data copyin(this, this%cells)
  end subroutine

  subroutine scale(this)
    class(base), intent(inout) :: this
    integer :: i
    !$acc parallel loop present(this)
    do i = 1, 4
      this%cells(i) = this%cells(i)*this%factor
    end do
  end subroutine

  real function cell(this, i)
    !$acc routine seq
    class(base), intent(in) :: this
    integer, value :: i
    cell = this%cells(i)
    select type (this)
    type is (child)
      cell = cell + this%extra(i)
    end select
  end function

  subroutine check(got, want, what)
    real, intent(in) :: got(:)
    integer, intent(in) :: want(:)
    character(*), intent(in) :: what
    if (all(got == want)) return
    print *, what, got
    error stop
  end subroutine
end module

program polymorphic_objects
  use shapes
  implicit none
  type(child), target :: plain
  type(holder) :: box
  class(base), allocatable :: one, many(:)
  real :: seen(4)
  integer :: i

  plain%cells = [1, 2, 3, 4]
  call plain%put_on_device()
  call plain%scale()
  !$acc parallel loop present(plain%extra)
  do i = 1, 4
    seen(i) = plain%cell(i)
  end do
  call check(seen, [9, 11, 13, 15], 'dummy')

  allocate (child :: one)
  !$acc parallel loop default(none) copyin(one) copyout(seen)
  do i = 1, 4
    select type (one)
    type is (base)
      seen(i) = -1
    type is (child)
      seen(i) = one%extra(i) + i
    end select
  end do
  call check(seen, [8, 9, 10, 11], 'allocatable')

  allocate (base :: box%item)
  box%item%cells = [10, 20, 30, 40]
  box%other => plain
  !$acc data copyin(box, box%item) copy(box%item%cells) attach(box%other)
  call box%item%scale()
  !$acc parallel loop
  do i = 1, 4
    seen(i) = box%item%cell(i) + box%other%cell(i)
  end do
  !$acc end data
  call check(seen, [29, 51, 73, 95], 'components')
  call check(box%item%cells, [20, 40, 60, 80], 'component of a component')
  !$acc exit data copyout(plain%cells) delete(plain)

  allocate (child :: many(4))
  !$acc parallel loop copy(many(2:3))
  do i = 2, 3
    many(i)%factor = -i
  end do
  call check(many%factor, [2, -2, -3, 2], 'array')
  print '(a)', 'ok'
end program
