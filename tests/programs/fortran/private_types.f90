! Private copies of derived types, strings, and arrays whose size only the run knows.
module shapes
  implicit none
  type point
    integer :: tag = 7
    real :: at(3)
  end type
  type bag
    integer :: count
    real, allocatable :: cells(:)
  end type
contains
  subroutine sized(n, weights, label, extra)
    integer :: n, i, j, out(200)
    real :: weights(:), work(n)
    real, allocatable :: heap(:, :)
    real, optional :: extra(:)
    character(*) :: label
    allocate(heap(n, 0:1))
    !$acc parallel loop gang firstprivate(weights, label) private(work, heap, extra) num_gangs(4)
    do i = 1, 200
      !$acc loop vector
      do j = 1, n
        work(j) = weights(j) * i
        heap(j, 0) = j
      end do
      label(1:1) = 'x'
      if (present(extra)) extra(1) = 0
      out(i) = int(work(n) + heap(n - 1, 0)) + len(label) + ichar(label(2:2))
    end do
    if (any(out /= [(2 * i + n - 1 + 3 + ichar('b'), i = 1, 200)]) .or. label /= 'abc') error stop 1
  end subroutine
end module

program main
  use shapes
  implicit none
  type(point) :: p, first
  type(bag) :: b
  integer :: i, out(300)
  real :: weights(40)
  character(3) :: label

  weights = 2
  label = 'abc'
  call sized(20, weights(1:40:2), label)

  first = point(1, [1, 2, 3])
  p%tag = -1
  !$acc parallel loop gang vector private(p, b) firstprivate(first)
  do i = 1, 300
    p%at = first%at * i
    p%tag = i
    b%count = i
    out(i) = int(p%at(1 + mod(i, 3))) + first%tag + b%count - p%tag
  end do
  if (any(out /= [(i * (1 + mod(i, 3)) + 1, i = 1, 300)]) .or. p%tag /= -1) error stop 2
  print '(a)', 'ok'
end
