// flags: -mp=gpu
// targets: check gpu
int main(void) {
  int a[4] = {0};
#pragma omp target map(present, tofrom:a) // error-here: present
  a[0] = 1;
  return a[0] - 1;
}
