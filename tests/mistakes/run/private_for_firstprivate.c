int main(void) {
  double factors[3] = {1, 2, 3}, out[100];
#pragma acc parallel loop private(factors) copyout(out)
  for (int i = 0; i < 100; i++) out[i] = 2 * factors[i % 3]; // error-here: factors[0] // says: firstprivate(factors)
}
