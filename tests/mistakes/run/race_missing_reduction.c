// A routine adds to a global, where the compiler can't make a reduction of it.
double total;
#pragma acc declare create(total)

#pragma acc routine seq
__attribute__((noinline)) static void add(double x) {
  total += x; // error-here: a race: a kernel read total, // says: reduction(+:total)
}

int main(void) {
#pragma acc update device(total)
#pragma acc parallel loop
  for (int i = 0; i < 1000; i++) add(i);
}
