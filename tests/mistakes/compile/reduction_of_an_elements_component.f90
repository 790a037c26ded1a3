subroutine add(blocks, at)
  type block
    real :: total
  end type
  type(block) :: blocks(4)
  integer :: at
  !$acc parallel loop reduction(+:blocks(at)%total) ! error-here: is reached through an element
  do i = 1, 1000
    blocks(at)%total = blocks(at)%total + 1
  end do
end subroutine
