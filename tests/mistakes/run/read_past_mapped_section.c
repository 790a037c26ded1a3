// The last iteration reads one element beyond the mapped section.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n = 1000;
  double *height = malloc((n + 1) * sizeof *height), *slope = malloc(n * sizeof *slope);
  for (int i = 0; i <= n; i++) height[i] = 3 * i;
#pragma acc parallel loop copyin(height[0:n]) copyout(slope[0:n])
  for (int i = 0; i < n; i++)
    slope[i] = height[i + 1] - height[i]; // error-here: a kernel read height[1000] // says: height[0] to height[999]
  printf("%.0f\n", slope[n - 1]);
  free(height);
  free(slope);
  return 0;
}
