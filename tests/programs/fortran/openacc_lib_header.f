C     Checks the device routines and constants of openacc_lib.h, in fixed form.
! targets: check gpu
      PROGRAM MAIN
      IMPLICIT NONE
      INCLUDE 'openacc_lib.h'
      INTEGER(ACC_DEVICE_KIND) DEVICE
      LOGICAL INSIDE
      DEVICE = ACC_GET_DEVICE_TYPE()
      IF (DEVICE /= ACC_DEVICE_NVIDIA) THEN
         PRINT *, 'got', DEVICE
         STOP 1
      END IF
      IF (MIN(ACC_GET_NUM_DEVICES(DEVICE), 1) /= 1) THEN
         PRINT *, 'got', MIN(ACC_GET_NUM_DEVICES(DEVICE), 1)
         STOP 1
      END IF
C$ACC SERIAL COPYOUT(INSIDE)
      INSIDE = ACC_ON_DEVICE(ACC_DEVICE_NOT_HOST)
C$ACC END SERIAL
      IF (COUNT([INSIDE, ACC_ON_DEVICE(ACC_DEVICE_HOST)]) /= 2) THEN
         PRINT *, 'got', COUNT([INSIDE, ACC_ON_DEVICE(ACC_DEVICE_HOST)])
         STOP 1
      END IF
      PRINT '(A)', 'ok'
      END
