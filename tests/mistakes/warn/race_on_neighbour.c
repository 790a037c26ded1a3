// Each iteration reads what the one before writes.
void scan(int n, double *a) {
#pragma acc parallel loop copy(a[0:n]) // error-here: race on `a`
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
}
int main(void) { return 0; }
