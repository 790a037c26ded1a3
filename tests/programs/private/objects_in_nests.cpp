// A private object lasts through the loops inside its own, and is as aligned as its type asks.
#include <complex>
#include <cstdint>

#include "../expect.h"

enum { N = 40, M = 37 };

struct Sum {
  int total = 5;
};

struct alignas(64) Line {
  double cells[8];
};

// A copy reads through its original's reference.
struct View {
  int &source, first;
  View(int &source) : source(source), first(0) {}
  View(const View &other) : source(other.source), first(other.source) {}
};

static void inner_loops() {
  int out[N];
  double parts[N];
  Sum sum;
  std::complex<double> z;
#pragma acc parallel loop gang private(sum, z)
  for (int i = 0; i < N; i++) {
    z = i;
#pragma acc loop seq
    for (int j = 0; j < M; j++) sum.total += j, z += std::complex<double>(1, 2);
    out[i] = sum.total, parts[i] = z.real() + z.imag();
  }
  CHECK_EACH(i, N, out[i], 5 + M * (M - 1) / 2);
  CHECK_EACH(i, N, parts[i], i + 3 * M);
}

static void forced_collapse() {
  int out[N][M];
  Sum sum;
#pragma acc parallel loop collapse(force: 2) private(sum)
  for (int i = 0; i < N; i++) {
    sum.total += i;
    for (int j = 0; j < M; j++) out[i][j] = sum.total + j;
  }
  for (int i = 0; i < N; i++) CHECK_EACH(j, M, out[i][j], 5 + i + j);
}

static void alignment(int length) {
  Line *lines = nullptr, total = {};
  int skew[N];
#pragma acc parallel loop private(lines[0:length]) reduction(+:total)
  for (int i = 0; i < N; i++) {
    volatile uintptr_t addresses = (uintptr_t)lines | (uintptr_t)&total;
    skew[i] = addresses % 64;
    total.cells[i % 8] += 1;
  }
  CHECK_EACH(i, N, skew[i], 0);
  CHECK_EACH(i, 8, total.cells[i], N / 8);
}

static void references() {
  int source = 9, out = 0;
  View view(source);
#pragma acc serial firstprivate(view) copyin(source) copyout(out)
  out = view.first;
  CHECK(out, 9);
}

int main() {
  inner_loops();
  forced_collapse();
  alignment(opaque(2));
  references();
  return ok();
}
