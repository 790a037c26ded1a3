! Checks `do concurrent` under `loop` and combined constructs, and bare, with masks and localities.
! ptx-not: malloc
program main
  implicit none
  integer, parameter :: n = 37, m = 11
  integer :: a(n, m), b(n, m, 3), order(n), work(4), i, j, k, t, seed, total, top, found

  a = 0; b = 0; i = -1; t = -2; seed = 5; total = 0; top = 0; found = 0
  order = [(n + 1 - k, k=1, n)]
  !$acc parallel loop gang vector
  do concurrent (i=1:n, j=m:1:-2, mod(i + j, 3) /= 0) local(t, work) local_init(seed) shared(found)
    t = i + seed
    seed = 0
    call fill(work, t)
    a(order(i), j) = work(1 + mod(j, 4))
    if (i == 3 .and. j == 5) found = 1
  end do
  if (i /= -1 .or. t /= -2 .or. seed /= 5 .or. found /= 1) stop 1
  do j = 1, m
    do i = 1, n
      if (a(order(i), j) /= merge((i + 5)*(1 + mod(j, 4)), 0, mod(j, 2) == 1 .and. mod(i + j, 3) /= 0)) stop 2
    end do
  end do

  !$acc kernels loop independent
  cells: do concurrent (integer(8) :: p=1:n, q=1:m, r=1:3) reduce(+:total) reduce(max:top)
    if (q == 2) cycle cells
    b(order(p), q, r) = int(r)
    total = total + 1
    top = max(top, int(p*q))
  end do cells
  if (total /= 3*n*(m - 1) .or. top /= n*m .or. sum(b) /= 6*n*(m - 1)) stop 3

  work = 7
  !$acc parallel loop
  do concurrent (i=1:n) local_init(work)
    work(1 + mod(i, 4)) = i
    a(i, 1) = sum(work)
  end do
  if (any(a(:, 1) /= [(21 + k, k=1, n)]) .or. any(work /= 7)) stop 5

  a = 0
  !$acc parallel num_gangs(3)
  do concurrent (j=1:m)
    do concurrent (i=1:n)
      a(order(i), j) = a(order(i), j) + 1
    end do
  end do
  !$acc end parallel
  !$acc parallel
  !$acc loop gang
  do k = 1, 3
    !$acc loop vector collapse(2)
    do concurrent (j=1:m, i=1:n)
      b(i, j, k) = a(i, j) + k
    end do
  end do
  !$acc end parallel
  if (any(a /= 1) .or. sum(b) /= 9*n*m) stop 4
  print '(a)', 'ok'
contains
  pure subroutine fill(w, t)
    integer, intent(out) :: w(4)
    integer, intent(in) :: t
    w = [1, 2, 3, 4]*t
  end subroutine
end program
