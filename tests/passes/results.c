// A scalar whose new value the host reads, and will not get, has a warning.
// only: message
int f(int n, double *restrict a) {
  int found = 0;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) if (a[i] < 0) found = 1;
  return found;
}

// The pass changes:
// + message at line 5: what this region assigns to `found` is lost, though `found` is read afterwards
