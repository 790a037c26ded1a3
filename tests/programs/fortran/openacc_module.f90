! Checks the data routines of the openacc module, given whole arrays and given an element with a byte count.
! targets: check gpu
! check: allow=stale
program main
  use openacc
  implicit none
  integer :: a(-3:9,7), i, j
  real(8) :: b(37)
  a = 1
  b = 2
  call acc_copyin(a)
  call acc_create(b(1), 37*8)
  call acc_update_device(b)
  if (count([acc_is_present(a), acc_is_present(a(:,3)), acc_is_present(b(2), 8)]) /= 3) then
    print *, 'got', count([acc_is_present(a), acc_is_present(a(:,3)), acc_is_present(b(2), 8)])
    stop 1
  end if
  !$acc parallel loop present(a, b) async(1)
  do j = 1, 7
    do i = -3, 9
      a(i,j) = a(i,j) + j*int(b(j))
    end do
  end do
  call acc_wait(1)
  call acc_update_self(a(:,2))
  if (any(a(0,1:3) /= [1, 5, 1])) then
    print *, 'got', a(0,1:3)
    stop 1
  end if
  call acc_copyout(a)
  call acc_delete(b)
  if (count([acc_is_present(a), acc_is_present(b)]) /= 0) then
    print *, 'got', count([acc_is_present(a), acc_is_present(b)])
    stop 1
  end if
  if (any([a] /= [((1 + 2*j, i = -3, 9), j = 1, 7)])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
end program
