// Checks every reduction operator and scalar type on a combined construct that uses gangs and lanes.
#define TEST(name, T, KIND) \
  static void name(void) { \
    T got[KIND##_RESULTS]; \
    KIND##_DECLARE(T); \
    ACC(parallel loop KIND##_CLAUSES) \
    for (int i = 0; i < TRIPS; i++) { KIND##_STEP(T, i); } \
    KIND##_STORE(got); \
    CHECK_AGAINST_SERIAL(T, KIND, got) \
  }
#include "operators.h"
