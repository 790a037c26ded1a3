// Checks every reduction operator and scalar type on a parallel construct whose gangs each run a serial loop.
#define TEST(name, T, KIND) \
  static void name(void) { \
    T got[KIND##_RESULTS]; \
    KIND##_DECLARE(T); \
    ACC(parallel num_gangs(7) KIND##_CLAUSES) { \
      ACC(loop gang) \
      for (int part = 0; part < 7; part++) { \
        ACC(loop seq) \
        for (int i = part; i < TRIPS; i += 7) { KIND##_STEP(T, i); } \
      } \
    } \
    KIND##_STORE(got); \
    CHECK_AGAINST_SERIAL(T, KIND, got) \
  }
#include "operators.h"
