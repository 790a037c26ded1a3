! A module whose file carries a `declare`.
module stored
  use openacc
  real, allocatable :: field(:)
  !$acc declare create(field)
contains
  subroutine fill(n)
    allocate(field(n))
    !$acc kernels
    field = 2
    !$acc end kernels
    call acc_wait_all()
  end subroutine
end module
