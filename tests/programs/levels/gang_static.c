// Chunks go to the gangs in turn, and two loops of one length are dealt alike.
// targets: multicore check gpu
#include <openacc.h>
#include <stdio.h>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1
enum { N = 1003 };

int main(int argc, char **argv) {
  static int owner[N], again[N], turn[N];
  int chunk = argc + 6;
#pragma acc parallel num_gangs(5)
  {
    int taken = 0;
#pragma acc loop gang(static:chunk)
    for (int i = 0; i < N; i++) turn[i] = taken++;
#pragma acc loop gang(static:chunk) vector
    for (int i = 0; i < N; i++) again[i] = turn[i] + 1; // info: loop gang(static), vector
  }
  for (int i = 0; i < N; i++) CHECK(again[i] == i / 35 * 7 + i % 7 + 1);

#pragma acc parallel
  {
#pragma acc loop gang(static:*)
    for (int i = 0; i < N; i++) owner[i] = __pgi_gangidx();
#pragma acc loop gang(static:*) vector
    for (int i = N; i > 0; i--) again[N - i] = __pgi_gangidx();
  }
  for (int i = 0; i < N; i++) CHECK(owner[i] == again[i]);

#pragma acc kernels loop gang(num:3, static:2) independent
  for (int i = 0; i < N; i++) owner[i] = __pgi_gangidx();
  for (int i = 0; i < N; i++) CHECK(owner[i] == i / 2 % 3);
  puts("ok");
}
