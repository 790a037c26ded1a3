double scale = 2;

struct Solver {
  double weights[4], offset;
  void run(double *out) {
#pragma acc parallel loop private(weights) firstprivate(offset) copyout(out[0 : 64])
    for (int i = 0; i < 64; i++) {
      auto shifted = [&](int j) { return scale * j + offset; };
      auto set = [&](int j) { weights[j] = shifted(i + j); }; // error-here: the original `weights`
      for (int j = 0; j < 4; j++) set(j);
      out[i] = weights[i % 4] + offset * scale;
    }
  }
};
void run(Solver &solver, double *out) { solver.run(out); }
