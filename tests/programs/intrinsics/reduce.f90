! `reduce` gives in a kernel what it gives on the host, for each type and each way of taking operands.
include 'compare.inc'

module tested
  use openacc
  use recording
  implicit none
  type wide
    real(8) :: x(9)
    integer :: n
  end type
contains
  subroutine compute(seed, r)
    !$acc routine seq
    integer, intent(in) :: seed
    type(record), intent(inout) :: r
    integer :: k(3, 4), i, d
    logical :: m(3, 4)
    character(3) :: words(3, 4), rows(3)
    type(wide) :: records(5), whole
    k = reshape([(mod(i*i*seed + i, 7) - 2, i = 1, 12)], shape(k))
    m = k > seed - 2
    d = 1 + mod(seed, 2)
    call put(r, [reduce(k, joined), reduce(k, joined, m, 9), reduce(k, joined, d), reduce(k, joined, d, m, 9)])
    call put(r, [reduce(k + 0.5d0, halved), reduce(k + 0.5d0, halved, d)])
    call put(r, int(reduce(int(k, 2), short)))
    ! flang's runtime for the host stops at logical values.
    if (acc_on_device(acc_device_not_host)) then
      call put(r, reduce(k(:2, :) > 0, implies, 1))
    else
      call put(r, k(1, :) <= 0 .or. k(2, :) > 0)
    end if
    call put(r, dcmplx(reduce(cmplx(k, seed), turned)) + sum(reduce(dcmplx(k, 1), doubled, d)))
    words = repeat('a', 2)//achar(70 + k)
    rows = reduce(words, shifted, 2)
    call put(r, reduce(words, shifted, m, 'nil')//rows(2))
    records = [(wide(i*seed, i), i = 1, 5)]
    whole = reduce(records, merged)
    call put(r, [whole%x(9), dble(whole%n)])
  end subroutine

  pure integer function joined(a, b)
    integer, intent(in) :: a, b
    joined = 2*a - b
  end function

  pure real(8) function halved(a, b)
    real(8), value :: a, b
    halved = a/2 + b
  end function

  pure integer(2) function short(a, b)
    integer(2), value :: a, b
    short = b - a
  end function

  pure logical function implies(a, b)
    logical, intent(in) :: a, b
    implies = b .or. .not. a
  end function

  pure complex function turned(a, b)
    complex, intent(in) :: a, b
    turned = a*(0, 1) + b
  end function

  pure complex(8) function doubled(a, b)
    complex(8), value :: a, b
    doubled = 2*a - conjg(b)
  end function

  pure character(3) function shifted(a, b)
    character(3), intent(in) :: a, b
    shifted = a(2:)//b(3:)
  end function

  pure type(wide) function merged(a, b)
    type(wide), intent(in) :: a, b
    merged = wide(2*a%x + b%x, a%n*b%n)
  end function
end module

include 'main.inc'
