// flags: -mp=gpu
// targets: host multicore check gpu
/* OpenMP offload (build with -mp=gpu): the same reduction as an OpenACC loop gives, over shared device data. */
#include <stdio.h>

enum { N = 300000 };

int main(void) {
  static int residue[N];
  long by_omp = 0, by_acc = 0, want = 0;
#pragma omp target enter data map(alloc:residue)
#pragma omp target teams distribute parallel for reduction(+:by_omp) map(tofrom:by_omp)
  for (int i = 0; i < N; i++) by_omp += residue[i] = i % 11;
#pragma acc parallel loop reduction(+:by_acc) present(residue)
  for (int i = 0; i < N; i++) by_acc += residue[i];
#pragma omp target exit data map(delete:residue)
  for (int i = 0; i < N; i++) want += i % 11;
  if (by_omp != want || by_acc != want) return printf("got %ld and %ld, want %ld\n", by_omp, by_acc, want), 1;
  puts("ok");
}
