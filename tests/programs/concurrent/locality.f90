! `do concurrent` with no directive: masks, nests, and each kind of locality.
! flags: -stdpar -gpu=mem:separate
program locality
  implicit none
  integer, parameter :: n = 200, m = 30
  integer :: a(n, m), rows(m), pair(2), i, j, t, start, found, most, total
  logical :: any_odd

  a = 0
  t = -1
  do concurrent (j = 1:m, i = 1:n:2, i + j > 10) local(t, pair) ! info: gang, vector
    t = i*j
    pair = [t, 1]
    a(i, j) = sum(pair)
  end do
  if (t /= -1) error stop 1
  do j = 1, m
    if (any(a(:, j) /= [(merge(i*j + 1, 0, mod(i, 2) == 1 .and. i + j > 10), i = 1, n)])) error stop 2
  end do

  start = 5
  found = 0
  do concurrent (j = 1:m) local_init(start) shared(rows, found, a) default(none)
    start = start + j
    do concurrent (i = 1:n) reduce(+:start)
      start = start + a(i, j)
    end do
    rows(j) = start
    if (j == 17) found = j
  end do
  if (start /= 5 .or. found /= 17 .or. any(rows /= sum(a, 1) + [(5 + j, j = 1, m)])) error stop 3

  most = 0
  total = 3
  any_odd = .false.
  outer: do concurrent (integer :: k = m:1:-1) reduce(max:most) reduce(+:total) reduce(.or.:any_odd)
    if (k == 4) cycle outer
    most = max(most, twice(k))
    total = total + k
    any_odd = any_odd .or. mod(k, 2) == 1
  end do outer
  if (most /= 2*m .or. total /= 3 + m*(m + 1)/2 - 4 .or. .not. any_odd) error stop 4

  ! A scalar with no locality, which each iteration sets before it reads it.
  do concurrent (j = 1:m)
    t = 3*j
    rows(j) = t
  end do
  do concurrent (j = 1:0)
    rows(j) = 0
  end do
  if (any(rows /= [(3*j, j = 1, m)])) error stop 5
  print '(a)', 'ok'
contains
  pure integer function twice(k)
    integer, intent(in) :: k
    integer :: l, parts(2)
    do concurrent (l = 1:2)
      parts(l) = k
    end do
    twice = sum(parts)
  end function
end program
