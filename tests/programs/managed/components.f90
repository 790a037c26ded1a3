! Allocatable components need no deep copy, however they came to be allocated.
! flags: -gpu=managed
module meshes
  implicit none
  type cell
    real(8), allocatable :: values(:)
  end type
  type mesh
    type(cell), allocatable :: cells(:)
  end type
  integer, allocatable :: weights(:)
  !$acc declare create(weights)
end module

program components
  use meshes
  use openacc
  implicit none
  integer, parameter :: n = 40
  type(mesh) :: first, second
  real(8), pointer :: sums(:)
  integer :: i, j, round

  allocate(first%cells(n), sums(n))
  do i = 1, n
    allocate(first%cells(i)%values(i), source=1d0)
  end do
  second = first
  if (.not. acc_is_present(sums)) error stop 1

  do round = 1, 2
    weights = [(round, i = 1, n * round)]
    !$acc update device(weights)
    !$acc parallel loop
    do i = 1, n
      sums(i) = 0
      do j = 1, size(second%cells(i)%values)
        second%cells(i)%values(j) = second%cells(i)%values(j) + weights(i * round)
        sums(i) = sums(i) + second%cells(i)%values(j) + first%cells(i)%values(j)
      end do
    end do
    deallocate(weights)
  end do
  if (any(sums /= [(5 * i, i = 1, n)])) error stop 2

  !$acc kernels present(sums)
  sums = 2 * sums
  !$acc end kernels
  if (sums(n) /= 10 * n .or. any(second%cells(n)%values /= 4)) error stop 3
  deallocate(first%cells, second%cells, sums)
  print '(a)', 'ok'
end program
