// Checks every reduction operator and scalar type on a gang loop inside a construct that copies the variables.
#define REAL_COPIES copy(sum, product, high, low, below, above, all, not_all, any, none)
#define INTEGER_COPIES REAL_COPIES copy(wide, both, either, odd)
#define TEST(name, T, KIND) \
  static void name(void) { \
    T got[KIND##_RESULTS]; \
    KIND##_DECLARE(T); \
    ACC(parallel num_gangs(11) KIND##_COPIES) { \
      ACC(loop gang KIND##_CLAUSES) \
      for (int i = 0; i < TRIPS; i++) { KIND##_STEP(T, i); } \
    } \
    KIND##_STORE(got); \
    CHECK_AGAINST_SERIAL(T, KIND, got) \
  }
#include "operators.h"
