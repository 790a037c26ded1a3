// Checks every reduction operator and scalar type on a vector loop of three warps, inside a worker loop.
#define TEST(name, T, KIND) \
  static void name(void) { \
    T got[5][KIND##_RESULTS]; \
    ACC(parallel loop gang worker num_gangs(2) num_workers(2) vector_length(96) copyout(got)) \
    for (int row = 0; row < 5; row++) { \
      KIND##_DECLARE(T); \
      ACC(loop vector KIND##_CLAUSES) \
      for (int i = 0; i < TRIPS; i++) { KIND##_STEP(T, i); } \
      KIND##_STORE(got[row]); \
    } \
    for (int row = 0; row < 5; row++) CHECK_AGAINST_SERIAL(T, KIND, got[row]) \
  }
#include "operators.h"
