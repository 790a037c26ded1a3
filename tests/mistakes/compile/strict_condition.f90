! This builds without -acc=strict.
! flags: -acc=strict
subroutine waits(n)
  !$acc wait if(n) ! error-here: must be logical
end subroutine
