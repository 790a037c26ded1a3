// `attach` and `detach` take the elements of an array of pointers, one at a time or as a section.
// targets: check gpu
#include <stdio.h>

int main(void) {
  int cells[6] = {1, 2, 3, 4, 5, 6}, *table[6], **rows = table, sum = 0;
  for (int i = 0; i < 6; i++) table[i] = &cells[5 - i];
#pragma acc enter data copyin(cells, table)
  for (int i = 0; i < 2; i++) {
#pragma acc enter data attach(table[i], rows[i + 2])
  }
#pragma acc parallel loop attach(table[4:2]) reduction(+:sum)
  for (int i = 0; i < 6; i++) sum += *table[i] * i;
#pragma acc exit data detach(table[0:3], table[3])
  int *seen[6];
#pragma acc parallel loop copyout(seen)
  for (int i = 0; i < 6; i++) seen[i] = table[i];
  for (int i = 0; i < 6; i++)
    if (seen[i] != table[i]) return 1;
#pragma acc exit data delete(cells, table)
  if (sum == 35) puts("ok");
}
