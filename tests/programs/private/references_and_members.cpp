// Checks private and firstprivate references and members, which must not write through to the originals.
#include "../expect.h"

struct Solver {
  int scale = 3, work[4] = {-1, -1, -1, -1};

  void run(int *out, int n) {
#pragma acc parallel loop gang vector firstprivate(scale) private(work) copyout(out[0:n])
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < 4; k++) work[k] = scale * i + k;
      out[i] = work[i % 4];
    }
  }
};

static void fill(int *out, int n, int &temporary, int &offset, int (&work)[3]) {
#pragma acc parallel firstprivate(offset) copyout(out[0:n])
  {
    offset++;
#pragma acc loop gang vector private(temporary, work)
    for (int i = 0; i < n; i++) {
      temporary = 2 * i;
      work[i % 3] = temporary + offset;
      out[i] = work[i % 3];
    }
  }
}

int main() {
  int out[211], temporary = -1, offset = 50, work[3] = {};
  Solver solver;
  solver.run(out, 211);
  CHECK_EACH(i, 211, out[i], 3 * i + i % 4);
  CHECK_EACH(k, 4, solver.work[k], -1);
  fill(out, 211, temporary, offset, work);
  CHECK_EACH(i, 211, out[i], 2 * i + 51);
  CHECK(temporary, -1);
  CHECK(offset, 50);
  CHECK_EACH(k, 3, work[k], 0);
  return ok();
}
