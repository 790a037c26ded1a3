// flags: -mp=gpu
static int next(void) {
  static int pool[4] = {1, 2, 3, 4};
  static int *cursor = pool; // error-here: would start with an address of the host's
  return *cursor++;
}

int main(void) {
  int first;
#pragma omp target map(from : first)
  first = next();
  return first != 1;
}
