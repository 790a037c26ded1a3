// A local array that is only written goes.
// only: unread store
void f(int n, double *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { double unread[8]; unread[i % 8] = a[i]; a[i] = 1; }
}
