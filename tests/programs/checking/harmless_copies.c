// Unset and stale data may be copied, on either side, as long as nothing computes with it.
#include <stdio.h>
#include <string.h>

typedef struct {
  char tag;
  double value, spare;
  unsigned low : 3, high : 5;
} Item;

int main(void) {
  static Item items[100], moved[100];
  static double a[100], b[100], saved[100];
  double sum = 0;
#pragma acc data create(items, a) copyout(moved, b)
  {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) {
      items[i].tag = 'x', items[i].value = i, items[i].low = i % 8;
      moved[i] = items[i];
      if (i % 2) a[i] = i;
    }
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) b[i] = a[i];
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 100; i++) {
      double maybe = b[i];
      if (i % 2) sum += maybe;
    }
    memcpy(saved, b, sizeof b);
    for (int i = 0; i < 100; i++) saved[i] = a[i];
  }
  for (int i = 0; i < 100; i++) saved[i] = b[i];
  if (sum == 2500 && saved[99] == 99 && moved[13].value == 13 && moved[13].low == 5) puts("ok");
}
