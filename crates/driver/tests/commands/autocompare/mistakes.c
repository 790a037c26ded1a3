// Each case calls a loop parallel that isn't.
#include <complex.h>
#include <openacc.h>
#include <stdlib.h>

typedef struct {
  char tag;
  int flag : 1, level : 11;
  float speed[2];
} Cell;

int history[8];
#pragma acc declare create(history)
#pragma acc routine seq
__attribute__((noinline)) void record(int i) { history[i] = history[i - 1] + 1; }

int main(int argc, char **argv) {
  int n = 8, table[8][4] = {0};
  double *p = calloc(32, sizeof *p), total = 0, grid[n][n - 2];
  Cell cells[8] = {0};
  struct { int count; Cell *cells; } mesh = {8, cells};
  double complex z[8] = {0};
  long big[8];
  float *rows[8];
  void *raw = acc_malloc(64);
  for (int i = 0; i < n; i++) big[i] = 1L << 62, rows[i] = calloc(2, sizeof(float)), grid[i][1] = 0;
  acc_memcpy_to_device(raw, p, 64);

  switch (atoi(argv[1])) {
  case 0:
#pragma acc parallel loop copy(p[10:8])
    for (int i = 11; i < 18; i++) p[i] = p[i - 1] + 1;
    break;
  case 1:
#pragma acc parallel loop
    for (int i = 1; i < n; i++) table[i][3] = table[i - 1][3] - 1;
    break;
  case 2:
#pragma acc parallel loop copy(mesh, mesh.cells[0:n])
    for (int i = 1; i < n; i++) mesh.cells[i].speed[1] = mesh.cells[i - 1].speed[1] + 0.5f;
    break;
  case 3:
#pragma acc parallel loop
    for (int i = 1; i < n; i++) cells[i].level = cells[i - 1].level - 1;
    break;
  case 4:
#pragma acc parallel loop
    for (int i = 1; i < n; i++) z[i] = z[i - 1] + I;
    break;
  case 5:
#pragma acc parallel loop
    for (int i = 1; i < n; i++) big[i] = big[i - 1] + 1;
    break;
  case 6:
#pragma acc parallel loop copy(rows[0:n][0:2])
    for (int i = 1; i < n; i++) rows[i][1] = rows[i - 1][1] + 1;
    break;
  case 7:
#pragma acc parallel loop deviceptr(raw)
    for (int i = 1; i < n; i++) ((double *)raw)[i] = ((double *)raw)[i - 1] + 1;
    break;
  case 8:
#pragma acc parallel loop reduction(+:total) copy(p[0:n])
    for (int i = 1; i < n; i++) total += p[i - 1] + 1, p[i] = p[i - 1] + 1;
    break;
  case 9:
#pragma acc parallel loop
    for (int i = 1; i < n; i++) record(i);
    break;
  case 10:
#pragma acc parallel loop
    for (int i = 1; i < n; i++) grid[i][1] = grid[i - 1][1] + 1;
    break;
  case 11:
#pragma acc enter data copyin(p[0:n]) async(1)
#pragma acc parallel loop async(1)
    for (int i = 1; i < n; i++) p[i] = p[i - 1] + 1;
  }
}
