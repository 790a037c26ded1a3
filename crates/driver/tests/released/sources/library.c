// A shared library, with its own copy of the runtime.
void place(int *a, int n) {
#pragma acc enter data create(a[0:n])
#pragma acc parallel loop present(a[0:n])
  for (int i = 0; i < n; i++) a[i] = i;
}

int twice(int value) { return 2 * value; }
