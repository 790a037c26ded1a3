! Checks atomic update, capture, read and write, with operators and intrinsics.
program main
  implicit none
  integer :: bins(0:6), seen(707), next, top, bits, flag, fixed, mine, i
  real(8) :: total
  bins = 0; seen = 0; next = 0; top = 0; bits = 0; flag = 0; fixed = 5; total = 0
  !$acc parallel loop copy(bins, seen, next, top, bits, flag, fixed, total) private(mine)
  do i = 1, 707
    !$acc atomic
    bins(mod(i, 7)) = bins(mod(i, 7)) + 1
    !$acc atomic update
    total = 0.5d0 + total
    !$acc end atomic
    !$acc atomic update
    top = max(top, i)
    !$acc atomic update
    bits = ior(i, bits)
    !$acc atomic capture
    next = next + 1
    mine = next
    !$acc end atomic
    seen(mine) = 1
    !$acc atomic read
    mine = fixed
    !$acc atomic write
    flag = mine
  end do
  if (any(bins /= 101)) then
    print *, 'got', bins
    stop 1
  end if
  if (any([sum(seen), next, top, bits, flag] /= [707, 707, 707, 1023, 5])) then
    print *, 'got', [sum(seen), next, top, bits, flag]
    stop 1
  end if
  if (total /= 353.5d0) then
    print *, 'got', total
    stop 1
  end if
  print '(a)', 'ok'
end program
