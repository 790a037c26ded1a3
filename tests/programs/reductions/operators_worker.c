// Checks every reduction operator and scalar type on a worker loop, with one result for each gang iteration.
#define TEST(name, T, KIND) \
  static void name(void) { \
    T got[3][KIND##_RESULTS]; \
    ACC(parallel loop gang num_workers(5) copyout(got)) \
    for (int row = 0; row < 3; row++) { \
      KIND##_DECLARE(T); \
      ACC(loop worker KIND##_CLAUSES) \
      for (int i = 0; i < TRIPS; i++) { KIND##_STEP(T, i); } \
      KIND##_STORE(got[row]); \
    } \
    for (int row = 0; row < 3; row++) CHECK_AGAINST_SERIAL(T, KIND, got[row]) \
  }
#include "operators.h"
