// An inner loop with no directive adds to its own element in the order that it is written in.
#include <stdio.h>

int main(void) {
  static float totals[200], terms[200][600];
  for (int x = 0; x < 200; x++)
    for (int y = 0; y < 600; y++) terms[x][y] = 1.f / (1 + x + y);
#pragma acc parallel loop
  for (int x = 0; x < 200; x++)
    for (int y = 0; y < 600; y++) { // info: loop seq
#pragma acc atomic
      totals[x] += terms[x][y];
    }
  for (int x = 0; x < 200; x++) {
    float sum = 0;
    for (int y = 0; y < 600; y++) sum += terms[x][y];
    if (sum != totals[x]) return 1;
  }
  puts("ok");
}
