C     Sentinels and continuations in fixed form, and a loop that ends at a label.
! flags: -mp=gpu
      PROGRAM FIXED
      INTEGER I, A(100), TOTAL
      TOTAL = 0
C$OMP TARGET TEAMS DISTRIBUTE PARALLEL DO
C$OMP+ MAP(FROM:A) REDUCTION(+:TOTAL)
      DO 10 I = 1, 100
        A(I) = I
        TOTAL = TOTAL + I
   10 CONTINUE
*$OMP TARGET MAP(A)
      A(1) = -1
*$OMP ENDTARGET
      IF (TOTAL .NE. 5050 .OR. SUM(A) .NE. 5048) STOP 1
      PRINT '(A)', 'ok'
      END
