! Each case calls a loop parallel that isn't.
module state
  real, allocatable :: shared(:)
  !$acc declare create(shared)
end module

program mistakes
  use state
  implicit none
  type field
    integer :: id
    real(8), allocatable :: v(:)
  end type
  real, allocatable :: a(:, :)
  integer :: fixed(3, 0:7), i
  type(field) :: fields(2)
  real :: line(16)
  character :: which

  call get_command_argument(1, which)
  allocate(a(-2:1, 3:10), shared(8), source=0.0)
  allocate(fields(2)%v(8), source=0d0)
  fixed = 0
  line = 0
  select case (which)
  case ('0')
    !$acc parallel loop
    do i = 4, 10
      a(-1, i) = a(-1, i - 1) + 1
    end do
  case ('1')
    !$acc parallel loop
    do i = 1, 7
      fixed(2, i) = fixed(2, i - 1) + 1
    end do
  case ('2')
    !$acc enter data copyin(fields, fields(2)%v)
    !$acc parallel loop
    do i = 2, 8
      fields(2)%v(i) = fields(2)%v(i - 1) + 1
    end do
  case ('3')
    !$acc update device(shared)
    !$acc parallel loop
    do i = 2, 8
      shared(i) = shared(i - 1) + 1
    end do
  case ('4')
    line = [(8.5 - i / 2.0, i = 1, 16)]
    call shift(line(15:1:-2))
  case ('5')
    call climb(line, 2, 8)
  end select
contains
  subroutine shift(b)
    real :: b(:)
    integer :: k
    !$acc parallel loop
    do k = 2, 8
      b(k) = b(k - 1)
    end do
  end subroutine

  subroutine climb(c, m, n)
    integer :: m, n, k
    real :: c(m, m:n + 1)
    !$acc parallel loop
    do k = m + 1, n + 1
      c(2, k) = c(2, k - 1) + 1
    end do
  end subroutine
end program
