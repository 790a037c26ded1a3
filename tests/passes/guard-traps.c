// Under `-Ktrap`, a division stays behind its test.
// flags: -Ktrap=fp
// only: guarded fdiv
double f(double x) { return x != 0 ? 1 / x : 0; }
