// Checks the remarks for a loop on the CPU's cores.
// targets: multicore
int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+:sum) // info: Generating Multicore code
  for (int i = 0; i < 101; i++) sum += i; // info: #pragma acc loop gang // info: Generating reduction(+:sum)
  return sum;
}
