! OpenMP's device constructs and routines in Fortran.
! flags: -mp=gpu
module shared_state
  implicit none
  integer :: offset = 7
  !$omp declare target(offset)
contains
  integer function shifted(i)
    !$omp declare target
    integer, value :: i
    shifted = i + offset
  end function
end module

program constructs
  use iso_c_binding
  use omp_lib
  use shared_state
  implicit none
  integer, parameter :: n = 300, m = 20
  integer, allocatable :: a(:, :)
  integer :: i, j, rows(m), own, count, teams
  integer(8) :: total
  integer, target :: b(n)
  integer, pointer :: view(:)
  type(c_ptr) :: block
  logical :: on_host

  allocate(a(n, m))
  offset = 1
  !$omp target update to(offset)
  !$omp target data map(from:a)
  !$omp target teams distribute parallel do &
  !$omp& collapse(2)
  do j = 1, m
    do i = 1, n
      a(i, j) = shifted(i + j)
    end do
  end do
  !$omp end target teams distribute parallel do

  !$omp target map(from:rows)
  !$omp teams distribute private(own)
  do j = 1, m
    own = 0
    !$omp parallel do reduction(+:own)
    do i = 1, n
      own = own + a(i, j)
    end do
    rows(j) = own
  end do
  !$omp end teams distribute
  !$omp end target

  total = 0
  count = 0
  !$OMP TARGET TEAMS LOOP COLLAPSE(2) REDUCTION(+:total) MAP(count)
  do j = 1, m
    do i = 1, n
      total = total + a(i, j)
      !$omp atomic
      count = count + 1
    end do
  end do
  !$omp end target data
  if (any(rows /= [(n*(n + 1)/2 + n*(j + 1), j = 1, m)]) .or. total /= sum(a) .or. count /= n*m) error stop 1

  !$omp target teams num_teams(3) map(from:teams, on_host)
  if (omp_get_team_num() == 0) then
    teams = omp_get_num_teams()
    on_host = omp_is_initial_device()
  end if
  !$omp end target teams
  if (teams < 1 .or. teams > 3 .or. (on_host .neqv. omp_get_num_devices() == 0)) error stop 2

  block = omp_target_alloc(c_sizeof(b), omp_get_default_device())
  call c_f_pointer(block, view, [n])
  call fill(view)
  if (omp_target_memcpy(c_loc(b), block, c_sizeof(b), 0_c_size_t, 0_c_size_t, omp_get_initial_device(), &
                        omp_get_default_device()) /= 0) error stop 3
  call omp_target_free(block, omp_get_default_device())
  if (any(b /= [(2*i, i = 1, n)])) error stop 4

  !$omp target data map(tofrom:b)
  !$omp target data use_device_addr(b)
  call fill(b(:10))
  !$omp end target data
  !$omp target simd nowait depend(inout:b)
  do i = 1, n
    b(i) = -b(i)
  end do
  !$omp taskwait
  !$omp end target data
  if (any(b /= [(-2*i, i = 1, n)])) error stop 5
  print '(a)', 'ok'
contains
  subroutine fill(x)
    integer :: x(:), k
    !$omp target teams loop has_device_addr(x)
    do k = 1, size(x)
      x(k) = 2*k
    end do
  end subroutine
end program
