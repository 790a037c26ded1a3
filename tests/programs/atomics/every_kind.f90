! Checks atomics on each kind of Fortran's intrinsic types, with every operator and intrinsic, and under `if`.
program main
  implicit none
  integer, parameter :: n = 100
  type :: holder
    complex(8), allocatable :: z(:)
  end type
  type(holder) :: h
  integer(1) :: i1
  integer(2) :: i2
  integer(8) :: i8, bits(3)
  integer(16) :: i16
  real :: top
  real(8) :: bottom
  logical(1) :: l1
  logical :: same, every
  logical(8) :: differ
  complex :: c, mine
  complex, pointer :: p(:)
  integer :: i, k, taken(0:n - 1), own(n)
  logical :: shared

  i1 = 0; i2 = 0; i8 = 0; i16 = huge(i8); bits = [-1, 0, 0]; top = -1; bottom = 1000; taken = 0; own = 0
  l1 = .false.; same = .true.; every = .true.; differ = .false.; c = 0; shared = command_argument_count() > 5
  allocate(h%z(2), p(2))
  h%z = (1, 0); p = (16, 0)
  !$acc parallel loop copy(i1, i2, i8, i16, top, bottom, l1, same, every, differ, c, h, h%z, p) private(mine)
  do i = 1, n
    !$acc atomic
    i1 = i1 + 1
    !$acc atomic
    i2 = max(int(i, 2), 7_2, i2)
    !$acc atomic
    i8 = i8 - 2.0d0
    !$acc atomic
    i16 = i + i16
    !$acc atomic
    bits(1) = iand(bits(1), not(2_8**mod(i, 4)))
    !$acc atomic
    bits(2) = ior(2_8**mod(i, 4), bits(2))
    !$acc atomic
    bits(3) = ieor(bits(3), int(i, 8))
    !$acc atomic
    top = max(top, real(i), 50.5)
    !$acc atomic
    bottom = min(2d0*i, 3d0, bottom)
    !$acc atomic
    l1 = l1 .or. i == 60
    !$acc atomic
    same = same .eqv. i > 3
    !$acc atomic
    every = i /= 9 .and. every
    !$acc atomic
    differ = differ .neqv. i > 1
    !$acc atomic capture
    mine = c
    c = c + (1, 2)
    !$acc end atomic
    if (aimag(mine) == 2*real(mine)) taken(int(mine)) = 1
    !$acc atomic
    h%z(1) = h%z(1)*merge((0d0, 1d0), (1d0, 0d0), i < 4)
    !$acc atomic
    h%z(2) = h%z(2) + i
    !$acc atomic
    p(2) = p(2)/merge((0.0, 2.0), (1.0, 0.0), i < 3)
    k = merge(1, i, shared)
    !$acc atomic update if(shared)
    own(k) = own(k) + i
  end do
  if (i1 /= n .or. i2 /= n .or. i8 /= -2*n .or. i16 - huge(i8) /= 5050 .or. any(bits /= [-16, 15, 100])) stop 1
  if (top /= n .or. bottom /= 2) stop 2
  if (.not. l1 .or. same .or. every .or. .not. differ) stop 3
  if (c /= (n, 200) .or. any(taken /= 1)) stop 4
  if (any(h%z /= [(0, -1), (5051, 0)]) .or. any(p /= [16, -4])) stop 5
  if (any(own /= [(i, i=1, n)])) stop 6
  print '(a)', 'ok'
end program
