// Checks the remarks for explicit and implicit data, the schedule and a reduction on a GPU.
int f(int *a) {
  int n = 101, b[101] = {0}, sum = 0;
#pragma acc data copyin(a[0:n]) // info: Generating copyin(a[0:n])
  {
#pragma acc parallel reduction(+:sum) // info: Generating NVIDIA GPU code // info: Generating implicit copy(
    {
#pragma acc loop gang vector reduction(+:sum)
      for (int i = 0; i < n; i++) { // info: #pragma acc loop gang, vector( // info: Generating reduction(+:sum)
#pragma acc loop seq
        for (int k = 0; k < 3; k++) b[i] += a[i] + k; // info: #pragma acc loop seq
        sum += b[i];
      }
    }
  }
  return sum;
}
