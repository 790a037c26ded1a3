// The same inner loop stays in its thread, or gets few lanes or many, by the trip counts of both loops.
enum { MANY = 1000000, FEW = 50 };

void columns(int n, const float *restrict a, float *restrict sums) {
#pragma acc parallel loop present(a, sums)
  for (long i = 0; i < MANY; i++) {
    float sum = 0;
    for (long j = 0; j < FEW; j++) sum += a[j * MANY + i]; // info: the loop around it has the unit stride
    sums[i] = sum;
  }
#pragma acc parallel loop present(a, sums)
  for (long i = 0; i < FEW; i++) {
    float sum = 0;
    for (long j = 0; j < MANY; j++) sum += a[j * FEW + i]; // info: loop vector
    sums[i] = sum;
  }
#pragma acc parallel loop present(a, sums) // info: whose outer loops are long
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < n; j++) sum += a[j * n + i]; // info: vector(to suit its trip count)
    sums[i] = sum;
  }
}

void sparse(const int *start, const int *column, const double *a, const double *x, double *restrict y) {
#pragma acc parallel loop present(start, column, a, x, y)
  for (int row = 0; row < MANY; row++) {
    double sum = 0;
    for (int at = start[row]; at < start[row + 1]; at++) sum += a[at] * x[column[at]]; // info: vector(8)
    y[row] = sum;
  }
}
