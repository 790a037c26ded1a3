c     Blanks mean nothing, and columns do.
      pro gram main                                                     00000010
      real*8 h, a(2,2)
      integer word
      data word /4ha ;!/
      h = 0
c$acc parallel loop
C     between
*$ACC1copyout(a) reduction(+:
!$acc&h)
      d o 1 0, j = 1, 2
c$acc loop
	do 10 i = 1,
	1 2
         a(i,j) = 1 000
c$acc atomic
   10 h = h + a(i,j)
c$acc end parallel loop
      do 20 i = 1.5
      !$acc away from column 1 is a comment
      print 30, word, h, do20i, 'a
     $b'
   30 format(1x,5hI'm !,a4,2f7.1,a)
      e nd
