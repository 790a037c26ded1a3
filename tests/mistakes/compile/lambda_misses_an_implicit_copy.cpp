static double term;

void square(double *out) {
#pragma acc parallel loop copyout(out[0 : 64])
  for (int i = 0; i < 64; i++) {
    term = i;
    auto squared = [] { return term * term; }; // error-here: the original `term`
    out[i] = squared();
  }
}
