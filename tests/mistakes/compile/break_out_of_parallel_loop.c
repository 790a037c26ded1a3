// A search leaves a parallel loop early.
int main(void) {
  int a[100] = {0};
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 100; i++) {
    if (a[i] < 0) break; // error-here: break
    a[i] = i;
  }
  return a[99];
}
