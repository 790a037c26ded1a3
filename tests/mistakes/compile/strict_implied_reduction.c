// This builds without -acc=strict.
// flags: -acc=strict
int sum_of(int n) {
  int sum = 0;
#pragma acc parallel loop copy(sum) // error-here: has no clause for it
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}
