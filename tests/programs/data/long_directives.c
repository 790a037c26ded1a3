// The record of a directive with many variables is written in another way.
#include "../expect.h"

#define TEN(X, p) X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7) X(p##8) X(p##9)
#define ALL(X) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) TEN(X, 7)
#define DECLARE(k) int *a##k = calloc(n, sizeof(int));
#define COPY(k) copy(a##k[1:n - 1])
#define ADD(k) a##k[i] += k + i;
#define VERIFY(k) CHECK(a##k[0], 0), CHECK(a##k[n - 1], 2 * (k + n - 1)), free(a##k);

int main(void) {
  int n = opaque(5);
  ALL(DECLARE)
  for (int on = 0; on < 2; on++) {
    ACC(parallel loop ALL(COPY) if(on))
    for (int i = 1; i < n; i++) { ALL(ADD) }
  }
  ALL(VERIFY)
  return ok();
}
