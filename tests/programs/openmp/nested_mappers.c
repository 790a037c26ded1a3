// A mapper may name members that have mappers of their own, and may leave out the rest of its object.
// flags: -mp=gpu
#include "../expect.h"

typedef struct { int count, *values; } Vector;
typedef struct { int count; Vector *rows, extra; } Table;
#pragma omp declare mapper(Vector it) map(it, it.values[0 : it.count])
#pragma omp declare mapper(Table it) map(it, it.rows[0 : it.count], it.extra)
#pragma omp declare mapper(bare : Vector it) map(it.values[0 : it.count])

int main(void) {
  int data[15] = {0};
  Vector rows[2] = {{5, data}, {5, data + 5}};
  Table table = {2, rows, {5, data + 10}};
#pragma omp target teams distribute parallel for map(table)
  for (int i = 0; i < 5; i++) table.rows[1].values[i] = 5 + i, table.extra.values[i] = 10 + i;
  Vector first = rows[0];
#pragma omp target teams distribute parallel for map(mapper(bare), tofrom : first)
  for (int i = 0; i < 5; i++) first.values[i] = i;
  CHECK_EACH(i, 15, data[i], i);
  return ok();
}
