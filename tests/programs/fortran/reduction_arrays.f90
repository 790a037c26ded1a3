! Reductions of whole arrays, sections, elements, allocatables and derived types.
module kinds
  implicit none
  type moments
    integer :: count
    real(8) :: sums(2)
  end type
  integer :: shared(-2:40)
contains
  subroutine columns(total, n)
    real(8) :: total(:)
    integer :: n, i, j
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      do j = 1, size(total)
        total(j) = total(j) + j
      end do
    end do
  end subroutine

  subroutine explicit(most, m)
    integer :: m, most(m), i
    !$acc parallel loop reduction(max:most)
    do i = 1, 1000
      most(1 + mod(i, m)) = max(most(1 + mod(i, m)), i)
    end do
  end subroutine
end module

program main
  use kinds
  implicit none
  integer :: i, j, grid(3, 4), most(25), rows(9)
  real(8), allocatable :: heap(:), one
  complex :: turns(2)
  logical :: odd(3), seen(50)
  type(moments) :: own, many(4)

  grid = 1
  !$acc parallel loop reduction(+:grid(:, 2:3))
  do i = 1, 100
    grid(:, 2) = grid(:, 2) + 1
    grid(3, 3) = grid(3, 3) + i
  end do
  if (any(grid(:, 2) /= 101) .or. grid(3, 3) /= 5051 .or. sum(grid) /= 12 + 300 + 5050) error stop 1

  allocate(heap(0:59), one)
  heap = 0.5
  one = 1
  !$acc parallel loop reduction(+:heap, one)
  do i = 0, 599
    heap(mod(i, 60)) = heap(mod(i, 60)) + 1
    one = one + 2
  end do
  call columns(heap(10:19), 7)
  if (heap(9) /= 10.5 .or. heap(12) /= 31.5 .or. heap(20) /= 10.5 .or. one /= 1201) error stop 2

  most = 990
  call explicit(most, 25)
  if (most(1) /= 1000 .or. most(2) /= 990 .or. most(25) /= 999) error stop 3

  shared = 0
  turns = (2, 0)
  odd = .false.
  seen = .false.
  !$acc kernels loop reduction(ior:shared) reduction(*:turns) reduction(.neqv.:odd) reduction(.or.:seen)
  do i = 1, 202
    shared(mod(i, 43) - 2) = ior(shared(mod(i, 43) - 2), 2**(i / 43))
    turns(1 + mod(i, 2)) = turns(1 + mod(i, 2)) * (0, 1)
    odd(1 + mod(i, 3)) = odd(1 + mod(i, 3)) .neqv. .true.
    if (i < 10) seen(i) = .true.
  end do
  if (shared(-2) /= 30 .or. shared(40) /= 15 .or. any(turns /= (0, 2)) .or. count(seen) /= 9) error stop 4
  if (any(odd .neqv. [.true., .false., .true.])) error stop 5

  own = moments(1, [0, 0])
  many = own
  !$acc parallel loop reduction(+:own, many)
  do i = 1, 400
    own%count = own%count + 1
    own%sums(2) = own%sums(2) + i
    many(1 + mod(i, 4))%sums(1) = many(1 + mod(i, 4))%sums(1) + 1
  end do
  if (own%count /= 401 .or. own%sums(2) /= 80200 .or. any(many%sums(1) /= 100) .or. any(many%count /= 1)) error stop 6

  rows = 5
  !$acc parallel loop gang
  do i = 1, 9
    !$acc loop vector reduction(+:rows(i))
    do j = 1, 100
      rows(i) = rows(i) + i
    end do
  end do
  if (any(rows /= [(5 + 100 * i, i = 1, 9)])) error stop 7
  print '(a)', 'ok'
end
