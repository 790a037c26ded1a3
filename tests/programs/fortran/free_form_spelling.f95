! Checks free-form directives in any letter case, each continuation style, and text that only looks like a directive.
PROGRAM MAIN
  IMPLICIT NONE
  INTEGER :: Field(101), I, Total
  CHARACTER(*), PARAMETER :: TEXT = '!$acc end data'
  total = 0
  !$ACC DATA COPYOUT(FIELD) ! A trailing comment & more
  !$Acc Parallel &
  !$acc& Loop & ! A comment after the ampersand
  !$ACC   PRESENT( field )
  Fill: DO i = 1, 101; fIELD(I) = 2*i; END DO Fill
  ! !$acc end data
  !!$acc end data
!$acc parallel loop &
      !$acc & reduction(+:TOTAL)
  DO I = 1, &
    & 101
    Total = Total + Field(I)
  ENDDO
  !$ACC END DATA
  IF (TOTAL + LEN(TEXT) /= 101*102 + 14) THEN
    PRINT *, 'got', TOTAL + LEN(TEXT)
    STOP 1
  END IF
  IF (ANY(FIELD /= [(2*I, I = 1, 101)])) THEN
    PRINT *, 'got', FIELD
    STOP 1
  END IF
  PRINT '(A)', 'ok'
END
