// The variable is set on the host alone, before the device has started.
// flags: -mp=gpu
#pragma omp declare target
double gravity;
#pragma omp end declare target

int main(void) {
  double weight;
  gravity = 9.81;
#pragma omp target map(from : weight)
  weight = 70 * gravity; // error-here: gravity
  return weight == 0;
}
