C     Checks each fixed-form sentinel and continuation mark, with sequence numbers past column 72.
      PROGRAM MAIN
      INTEGER A(101), B(101), I
C$ACC DATA
C$ACC&COPYOUT(A)
C     A comment may come between a directive and its continuation.
*$ACC1COPYOUT(B)
c$acc0parallel loop                                                     SEQ00010
c$acc+present(a)                                                        SEQ00020
      DO I = 1, 101
         A(I) = 3*
     $      I
      END DO
!$ACC PARALLEL LOOP
!$ACC*PRESENT(A, B)
      D O I = 1, 1 0 1
         B(I) = A(I) + 1
      ENDDO
*$ACC END PARALLEL LOOP
C$ACC END DATA
      IF (ANY(B /= [(3*I + 1, I = 1, 101)])) THEN
         PRINT *, 'got', B
         STOP 1
      END IF
      PRINT '(A)', 'ok'
      END
