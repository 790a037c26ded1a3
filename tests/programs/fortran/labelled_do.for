C     Checks labelled DO loops that share a label, end on an assignment or are cycled by GO TO.
      PROGRAM MAIN
      INTEGER A(13,7), I, J
C$ACC PARALLEL LOOP COLLAPSE(2) COPYOUT(A)
      DO 10 J = 1, 7
      DO 10 I = 1, 13
   10 A(I,J) = I + 100*J
C$ACC PARALLEL LOOP GANG COPY(A)
      DO 20, J = 1, 7
C$ACC LOOP VECTOR
      DO 20 I = 1, 13
         IF (I .EQ. 5) GO TO 20
         A(I,J) = -A(I,J)
   20 CONTINUE
      A(5,:) = -A(5,:)
      IF (ANY([A] /= [((-I - 100*J, I = 1, 13), J = 1, 7)])) THEN
         PRINT *, 'got', [A]
         STOP 1
      END IF
      PRINT '(A)', 'ok'
      END
