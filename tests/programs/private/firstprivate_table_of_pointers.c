// The pointers in a firstprivate array lead to their targets' device copies, however the clause spells the array.
#include <stdio.h>

int main(void) {
  double a[4] = {0}, b[4] = {0}, *table[2] = {a, b};
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop firstprivate(table)
    for (int i = 0; i < 2; i++) table[i][0] = 4;
#pragma acc parallel loop firstprivate(table[0 : 2])
    for (int i = 0; i < 2; i++) table[i][1] = 5;
  }
  puts(a[0] + b[0] == 8 && a[1] + b[1] == 10 ? "ok" : "wrong");
}
