! Checks `routine` and `bind` on module, external and `bind(c)` procedures, and in interfaces.
module procedures
  implicit none
  !$acc routine(named) seq bind(thrice)
contains
  integer function own(x)
    !$acc routine seq bind(twice)
    integer, value :: x
    own = x
  end function
  integer function named(x)
    integer, value :: x
    named = x
  end function
  integer function labelled(x) bind(c, name='Labelled')
    !$acc routine seq bind('C_side')
    integer, value :: x
    labelled = x
  end function
  integer function twice(x)
    !$acc routine seq nohost
    integer, value :: x
    twice = 2*x
  end function
  pure integer function thrice(x)
    integer, value :: x
    thrice = 3*x
  end function
  integer function other_side(x) bind(c, name='C_side')
    integer, value :: x
    other_side = 4*x
  end function
  subroutine count_all(a, order, n)
    !$acc routine gang
    integer :: n, a(n), order(n), i
    do concurrent (i=1:n)
      a(order(i)) = a(order(i)) + 1
    end do
  end subroutine
end module

integer function outside(x)
  outside = int(x)
end function

integer function negated(x)
  negated = -int(x)
end function

program main
  use openacc
  use procedures
  implicit none
  interface
    integer function outside(x)
      !$acc routine seq bind(negated)
      real :: x
    end function
  end interface
  integer :: got(4), once(60), order(60), i

  !$acc serial
  got = [own(1), named(1), labelled(1), outside(1.0)]
  !$acc end serial
  if (any(got /= merge([1, 1, 1, 1], [2, 3, 4, -1], acc_get_device_type() == acc_device_host))) stop 1
  if (own(1) + named(1) + labelled(1) + outside(1.0) /= 4) stop 2
  once = 0
  order = [(61 - i, i=1, 60)]
  !$acc parallel num_gangs(3)
  call count_all(once, order, 60)
  !$acc end parallel
  if (any(once /= 1)) stop 3
  print '(a)', 'ok'
end program
