!mod$ v1 sum:d45305bf6080e18d
!need$ 1f894867e6da2542 n gangway_markers
module shared_work
real(8)::table(1_8:4_8)
contains
subroutine sweep(n,m,w,y)
integer(4)::n
integer(4)::m
real(8)::w(1_8:int(m,kind=8))
real(8)::y(1_8:int(n,kind=8))
end
end
