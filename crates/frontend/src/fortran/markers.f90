! The markers that stand for directives, as gangway_directive::marker::fortran lays them out.
module gangway_markers
  implicit none
  interface
    pure subroutine gangway_mark_value(id, operand, x)
      integer(4), value :: id, operand
      integer(4), intent(in), optional :: x(..)
      !dir$ ignore_tkr(k) x
    end subroutine

    pure logical(4) function gangway_mark_condition(id, operand, x)
      integer(4), value :: id, operand
      integer(4), intent(in), optional :: x(..)
      !dir$ ignore_tkr(tk) x
    end function

    pure logical(4) function gangway_mark_exists(id, operand, x)
      integer(4), value :: id, operand
      integer(4), intent(in), optional :: x(..)
      !dir$ ignore_tkr(tk) x
    end function

    pure subroutine gangway_mark_section(id, operand, x)
      integer(4), value :: id, operand
      integer(4), intent(in), optional :: x(..)
      !dir$ ignore_tkr(tk) x
    end subroutine

    pure subroutine gangway_mark_variable(id, operand, x)
      integer(4), value :: id, operand
      integer(4), intent(in), optional :: x(..)
      !dir$ ignore_tkr(tk) x
    end subroutine

    pure subroutine gangway_mark_begin(id, parent, line, text, file)
      integer(4), value :: id, parent, line
      character(*), intent(in) :: text, file
    end subroutine

    pure subroutine gangway_mark_end(id)
      integer(4), value :: id
    end subroutine
  end interface
end module
