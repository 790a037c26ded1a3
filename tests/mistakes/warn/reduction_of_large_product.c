void scale(double *factors, int bins, int n) {
#pragma acc parallel loop reduction(*:factors[0:bins]) // error-here: each GPU thread gets a copy of `factors`
  for (int i = 0; i < n; i++) factors[i % bins] *= 1.001;
}
int main(void) { return 0; }
