// Checks that one loop, and two nested loops, run each iteration once under each choice of levels.
#include "../expect.h"

#define SHAPE(gangs) num_gangs(gangs) num_workers(3) vector_length(48)
#define ONE(gangs, levels) \
  { \
    int hits[401] = {0}, sum = 0; \
    ACC(parallel loop levels SHAPE(gangs) reduction(+:sum)) \
    for (int i = 0; i < 401; i++) sum += ++hits[i]; \
    CHECK(sum, 401); \
    CHECK_EACH(i, 401, hits[i], 1); \
  }
#define TWO(gangs, outer, inner) \
  { \
    int hits[11 * 59] = {0}; \
    ACC(parallel loop outer SHAPE(gangs)) \
    for (int i = 0; i < 11; i++) { \
      ACC(loop inner) \
      for (int j = 0; j < 59; j++) hits[59 * i + j]++; \
    } \
    CHECK_EACH(i, 11 * 59, hits[i], 1); \
  }

int main(void) {
  ONE(3, gang) ONE(1, worker) ONE(1, vector) ONE(1, seq)
  ONE(3, gang worker) ONE(3, gang vector) ONE(1, worker vector) ONE(3, gang worker vector)
  TWO(3, gang, worker) TWO(3, gang, vector) TWO(1, worker, vector)
  TWO(3, gang worker, vector) TWO(3, gang, worker vector) TWO(3, seq, gang vector) TWO(3, gang vector, seq)
  return ok();
}
