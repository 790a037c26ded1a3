// Checks the remarks for an independent loop under kernels.
int main(void) {
  int a[101] = {0};
#pragma acc kernels // info: Generating implicit copy(
  {
#pragma acc loop independent
    for (int i = 0; i < 101; i++) a[i] += i; // info: Loop is parallelizable // info: #pragma acc loop gang, vector(
  }
  return a[100];
}
