! Fortran 2018's intrinsics of numbers, bits and strings give in a kernel what they give on the host.
include 'compare.inc'

module tested
  use recording
  implicit none
contains
  subroutine compute(seed, r)
    !$acc routine seq
    integer, intent(in) :: seed
    type(record), intent(inout) :: r
    call doubles(r, seed/7d0, seed - 3.5d0, seed)
    call singles(r, seed/7.0, seed - 3.5, seed)
    call complexes(r, cmplx(seed/3d0 - 1.1d0, 0.9d0 - seed/4d0, 8), seed)
    call bits(r, 40503*seed - 99999, seed)
    call strings(r, repeat(' ', mod(seed, 3)) // 'ab' // achar(96 + seed) // 'ab  ', seed)
  end subroutine

  subroutine doubles(r, x, y, n)
    type(record), intent(inout) :: r
    real(8), intent(in) :: x, y
    integer, intent(in) :: n
    call put(r, [abs(y), acos(x), acosh(1 + x), aint(y), anint(y), asin(x), asinh(y), atan(y), atan(y, x), atan2(x, y), atanh(x)])
    call put(r, [bessel_j0(y), bessel_j1(y), bessel_jn(n, y), bessel_y0(x), bessel_y1(x), bessel_yn(n, x)])
    call put(r, bessel_jn(1, n, y))
    call put(r, bessel_yn(0, n, 3*x))
    call put(r, bessel_jn(0, n, x - x))
    call put(r, [cos(y), cosh(y), dim(y, x), erf(y), erfc(y), erfc_scaled(y), erfc_scaled(300*x), exp(y), fraction(y), gamma(y)])
    call put(r, [hypot(x, y), log(x), log10(x), log_gamma(y), max(x, y), min(x, y), mod(y, x), modulo(y, x), merge(x, y, n > 2)])
    call put(r, [(nearest(x, y) - x)/epsilon(x), rrspacing(y)*epsilon(x), scale(x, n), set_exponent(y, n), sign(x, y), sin(y)])
    call put(r, [sinh(y), spacing(y)/epsilon(y), sqrt(x), tan(y), tanh(y), x**n, x**y, x**int(n, 8), huge(x)*tiny(x), real(n, 8)])
    call put(r, [ceiling(y), floor(y), nint(y), int(y), exponent(y), digits(x), maxexponent(x), minexponent(x), precision(x)])
    call put(r, [radix(x), range(x), kind(x), storage_size(x), selected_int_kind(4*n), selected_real_kind(3*n, 8*n)])
    call put(r, [selected_real_kind(p=6*n), selected_real_kind(r=100*n), selected_real_kind(n, radix=n)])
    call put(r, [out_of_range(n*50.2, 1_1), out_of_range(n*42.6d0, 1_1, .true.), out_of_range(n*1d38, 1.0), out_of_range(n*42.6d0, 1_1, n > 2)])
    call put(r, [out_of_range(2d0**63 + (n - 3)*1024, 1_8), out_of_range((n - 3)*2048 - 2d0**63, 1_8), out_of_range(1d0/(n - 3), 1)])
    call put(r, [out_of_range(n*50, 1_1), is_iostat_end(n - 2), is_iostat_eor(n - 3)])
  end subroutine

  subroutine singles(r, x, y, n)
    type(record), intent(inout) :: r
    real, intent(in) :: x, y
    integer, intent(in) :: n
    call put(r, dble([acos(x), acosh(1 + x), aint(y), anint(y), asin(x), asinh(y), atan(y), atan2(x, y), atanh(x), cos(y), cosh(y)]))
    call put(r, dble([bessel_j0(y), bessel_j1(y), bessel_jn(n, y), bessel_y0(x), bessel_y1(x), bessel_yn(2, x)]))
    call put(r, dble(bessel_jn(1, n, y)))
    call put(r, dble(bessel_yn(0, 2, x)))
    call put(r, dble([erf(y), erfc(y), erfc_scaled(y), erfc_scaled(30*x), exp(y), fraction(y), gamma(y), hypot(x, y), log(x)]))
    call put(r, dble([log10(x), log_gamma(y), mod(y, 0.75), modulo(y, 0.75), nearest(x, y), rrspacing(y), scale(x, n), sin(y)]))
    call put(r, dble([set_exponent(y, n), sinh(y), spacing(y), sqrt(x), tan(y), tanh(y), x**n, x**y]))
    call put(r, dprod(x, y))
    call put(r, [exponent(y), nint(y), int(nint(y, 8))])
  end subroutine

  subroutine complexes(r, z, n)
    type(record), intent(inout) :: r
    complex(8), intent(in) :: z
    integer, intent(in) :: n
    complex(8) :: wide(18)
    complex :: narrow(18), c
    integer :: i
    c = z
    wide = [acos(z), acosh(z), asin(z), asinh(z), atan(z), atanh(z), conjg(z), cos(z), cosh(z), exp(z), log(z), sin(z), sinh(z), &
            sqrt(z), tan(z), tanh(z), z**n, z**z]
    narrow = [acos(c), acosh(c), asin(c), asinh(c), atan(c), atanh(c), conjg(c), cos(c), cosh(c), exp(c), log(c), sin(c), sinh(c), &
              sqrt(c), tan(c), tanh(c), c**2, c**c]
    do i = 1, size(wide)
      call put(r, wide(i))
      call put(r, cmplx(narrow(i), kind=8)/4)
    end do
    call put(r, [abs(z), aimag(z), real(z), dble(abs(c))])
  end subroutine

  subroutine bits(r, i, n)
    type(record), intent(inout) :: r
    integer, intent(in) :: i, n
    integer :: moved
    moved = 0
    call mvbits(i, n, 5, moved, 3)
    call put(r, [moved, abs(i), bit_size(i), dim(i, n), dshiftl(i, n, n), dshiftr(i, n, n), iand(i, n), ibclr(i, n), ibits(i, n, 4)])
    call put(r, [ibset(i, n), ieor(i, n), ior(i, n), ishft(i, n - 3), ishftc(i, n), ishftc(i, -n, 9), leadz(i), maskl(n), maskr(n)])
    call put(r, [merge_bits(i, n, 85), mod(i, n), modulo(i, n), not(i), popcnt(i), poppar(i), shifta(i, n), shiftl(i, n)])
    call put(r, [shiftr(i, n), sign(n, i), trailz(i), n**n, max(i, n), min(i, n), transfer(real(i), i)])
    call put(r, [bge(i, n), bgt(i, n), ble(i, n), blt(i, n), btest(i, n), logical(logical(i > 0, 1))])
  end subroutine

  subroutine strings(r, s, n)
    type(record), intent(inout) :: r
    character(*), intent(in) :: s
    integer, intent(in) :: n
    character(4) :: words(3)
    character(kind=4, len=5) :: wide, other
    words = [character(4) :: s(:4), 'ab', s(n:)]
    call put(r, adjustl(s) // adjustr(s) // trim(s) // char(64 + n) // new_line(s) // max(s, 'abc') // min(s, 'abc', s(2:)))
    call put(r, [ichar(s(n:n)), index(s, 'ab'), index(s, 'ab', n > 3), len(s), len_trim(s), scan(s, 'bc'), scan(s, 'bc', .true.)])
    call put(r, [verify(s, ' a'), verify(s, ' b', .true.), selected_char_kind(merge('ascii', 'other', n > 2))])
    call put(r, [lge(s, 'abc'), lgt(s, 'abc'), lle(s, 'abc'), llt(s, 'abc'), s == 'abcab'])
    call put(r, [len_trim(words), index(words, 'b'), scan(words, 'b', n > 3), verify(words, 'a')])
    call put(r, maxval(words) // minval(words))
    call put(r, [maxloc(words), minloc(words), findloc(words, 'ab')])
    words = adjustr(words)
    call put(r, words(2) // words(3))
    wide = char(300 + n, 4) // 4_'ab'
    other = adjustr(wide)
    call put(r, [len_trim(wide), index(other, 4_'b'), scan(other, 4_'a'), verify(other, 4_' '), merge(1, 0, wide < other)])
    select case (s(2:3))
    case ('a':'az')
      call put(r, 1)
    case ('bc', ' a')
      call put(r, 2)
    end select
  end subroutine
end module

include 'main.inc'
