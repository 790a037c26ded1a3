! A vector routine whose loops over columns move out around its loop over levels, beside array statements that take more columns.
module physics
  implicit none
contains
  subroutine block(width, levels, last, a, total)
    !$acc routine vector
    integer, intent(in) :: width, levels, last
    integer, intent(inout) :: a(width, levels), total(width)
    integer :: carried(width), rate(width, 3), i, k, species, scratch
    carried(:) = 1 ! info: Loop is moved out around the code from line 10
    do k = 1, levels
      rate(:, :) = k
      do species = 1, 3
        !$acc loop vector
        do i = 1, last
          if (a(i, k) > 3) then
            scratch = a(i, k) + carried(i)
            rate(i, species) = mod(scratch + rate(i, 1), 17)
          end if
          carried(i) = mod(carried(i) + rate(i, species), 101)
        end do
      end do
      !$acc loop vector
      do i = 1, last
        a(i, k) = carried(i) + rate(i, 3)
      end do
    end do
    ! It reads its neighbour's column, and so must wait for that.
    !$acc loop vector
    do i = 2, last
      total(i) = carried(i - 1)
    end do
  end subroutine

  subroutine run(on, columns, a, total)
    logical, intent(in) :: on
    integer, intent(in) :: columns
    integer, intent(inout), contiguous :: a(:, :, :), total(:, :)
    integer :: each, width, levels
    width = size(a, 1)
    levels = size(a, 2)
    !$acc parallel loop gang if(on) copy(a, total)
    do each = 1, size(a, 3)
      call block(width, levels, min(width, columns - (each - 1)*width), a(:, :, each), total(:, each))
    end do
  end subroutine
end module

program main
  use physics
  implicit none
  integer :: got(50, 6, 3), want(50, 6, 3), totals(50, 3, 2), i
  got = reshape([(mod(i*i, 7), i = 1, size(got))], shape(got))
  want = got
  totals = 0
  call run(.true., 117, got, totals(:, :, 1))
  call run(.false., 117, want, totals(:, :, 2))
  if (any(got /= want) .or. any(totals(:, :, 1) /= totals(:, :, 2))) error stop
  print '(a)', 'ok'
end program
