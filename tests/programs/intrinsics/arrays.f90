! Fortran 2018's intrinsics of arrays give in a kernel what they give on the host, with and without `dim` and `mask`.
include 'compare.inc'

module tested
  use recording
  implicit none
contains
  subroutine compute(seed, r)
    !$acc routine seq
    integer, intent(in) :: seed
    type(record), intent(inout) :: r
    integer :: k(3, 4), i
    k = reshape([(mod(i*i*seed + i, 7) - 2, i = 1, 12)], shape(k))
    ! With seed 6 no element is chosen.
    call reductions(r, k, k + 0.5d0, k > seed - 2, 1 + mod(seed, 2))
    call places(r, k, k + 0.5d0, k > seed - 2, 1 + mod(seed, 2), seed > 3)
    call moves(r, k(:, 4:1:-1), k > 0, 1 + mod(seed, 2), seed - 3)
    call products(r, k, real(k, 8), cmplx(k, seed, 8), k > 0)
    call inquiries(r, k(:, ::1 + mod(seed, 2)), k(1:2, :), 1 + mod(seed, 2))
  end subroutine

  subroutine reductions(r, k, x, m, d)
    type(record), intent(inout) :: r
    integer, intent(in) :: k(:, :), d
    real(8), intent(in) :: x(:, :)
    logical, intent(in) :: m(:, :)
    complex(8) :: z(size(k, 3 - d))
    call put(r, [all(m), any(m), parity(m), all(m, d), any(m, d), parity(m, d)])
    call put(r, [count(m), count(m, d), sum(k), sum(k, m), sum(k, d), sum(k, d, m), product(k), product(k, d, m), sum(k, d > 1)])
    call put(r, [maxval(k), maxval(k, m), maxval(k, d, m), minval(k, m), minval(k, d), minval(k, d, m)])
    call put(r, [iall(k), iall(k, m), iall(k, d), iany(k, m), iany(k, d, m), iparity(k), iparity(k, d, m), int(iany(int(k, 1)))])
    call put(r, [sum(x, m), sum(x, d), product(x, m), product(x, d), maxval(x, d), minval(x, d), norm2(x), norm2(x, d)])
    call put(r, max(-9d0, min(9d0, [maxval(x, m), minval(x, d, m)])))
    call put(r, dble([sum(real(x), d), norm2(real(x), d), maxval(real(x), d)]))
    z = sum(cmplx(x, k, 8), d, m) + product(cmplx(x, k, 8), d)
    call put(r, sum(z) + product(z, z%re > 0))
  end subroutine

  subroutine places(r, k, x, m, d, back)
    type(record), intent(inout) :: r
    integer, intent(in) :: k(:, :), d
    real(8), intent(in) :: x(:, :)
    logical, intent(in) :: m(:, :), back
    call put(r, [maxloc(k), maxloc(k, m), maxloc(k, back=back), maxloc(k, d), maxloc(k, d, m, back=back), maxloc(k(:, 1), 1)])
    call put(r, [minloc(k), minloc(k, m), minloc(k, back=back), minloc(k, d), minloc(k, d, m, back=back)])
    call put(r, [maxloc(x, back=back), minloc(x, m, back=back), minloc(x, d), int(maxloc(real(x), d, kind=8, back=back))])
    call put(r, [findloc(k, 0), findloc(k, 2, m), findloc(k, 0, back=back), findloc(k, 1, d), findloc(k, 2_8, d, m, back=back)])
    call put(r, [findloc(x, 0.5), findloc(x - 0.5, 2, d), findloc(m, .true.), findloc(k(:, 2), 0, 1), findloc(cmplx(k), 1.0)])
  end subroutine

  subroutine moves(r, k, m, d, n)
    type(record), intent(inout) :: r
    integer, intent(in) :: k(:, :), d, n
    logical, intent(in) :: m(:, :)
    character(2) :: words(3)
    call put(r, [cshift(k, n), cshift(k, n, d), cshift(k(:, 1), n), cshift(k, k(:, 1), 2), cshift(k, sum(k, d), d)])
    call put(r, [eoshift(k, n), eoshift(k, n, 9, d), eoshift(k(:, 1), n), eoshift(k, k(:, 1), k(:, 2), 2), eoshift(k, sum(k, d), dim=d)])
    call put(r, [pack(k, m), pack(k(:, 1), m(:, 1), [7, 8, 9]), unpack([k], m, n), spread(k(:, 1), d, 2), transpose(k)])
    call put(r, [reshape(k, [2, 6]), reshape(k, [4, 4], [n, 5]), reshape(k, [2, 3, 2], order=[3, d, 3 - d]), merge(k, n, m)])
    call put(r, [transfer(k, [1]), transfer(k, 1), transfer(k, [1], d)])
    words = eoshift(['ab', 'cd', 'ef'], n)
    call put(r, words(1) // words(2) // words(3))
  end subroutine

  subroutine products(r, k, x, z, m)
    type(record), intent(inout) :: r
    integer, intent(in) :: k(:, :)
    real(8), intent(in) :: x(:, :)
    complex(8), intent(in) :: z(:, :)
    logical, intent(in) :: m(:, :)
    call put(r, [matmul(k, transpose(k)), matmul(transpose(k), k), matmul(k, k(1, :)), matmul(k(:, 1), k)])
    call put(r, [matmul(x, transpose(k)), matmul(transpose(x), real(x(:, 1))), dot_product(x(:, 1), k(:, 2))])
    call put(r, sum(matmul(z, transpose(x))) + dot_product(z(:, 1), z(:, 2)))
    call put(r, [matmul(m, transpose(m)), dot_product(m(:, 1), m(:, 2))])
    call put(r, dot_product(k(1, :), k(2, :)))
  end subroutine

  subroutine inquiries(r, k, any_rank, d, absent)
    type(record), intent(inout) :: r
    integer, intent(in) :: k(0:, 2:), any_rank(..), d
    integer, intent(in), optional :: absent
    call put(r, [lbound(k), lbound(k, d), ubound(k), ubound(k, d), shape(k), size(k), size(k, d), size(k, absent)])
    call put(r, [rank(any_rank), lbound(any_rank), ubound(any_rank), shape(any_rank), size(any_rank), size(any_rank, d)])
    call put(r, [lbound(any_rank, d), ubound(any_rank, d)])
    call put(r, [is_contiguous(k), is_contiguous(any_rank), present(absent)])
    select rank (any_rank)
    rank (2)
      call put(r, any_rank(2, 2))
    end select
  end subroutine
end module

include 'main.inc'
