// What has no translation is refused by its name.
// flags: -mp=gpu
int main(void) {
  int last = 0, count = 0;
#pragma omp target teams distribute lastprivate(last) // error-here: `lastprivate`
  for (int i = 0; i < 9; i++) last = i;
#pragma omp target parallel for map(count)
  for (int i = 0; i < 9; i++) {
#pragma omp critical // error-here: `critical` inside `target`
    count++;
  }
#pragma omp declare reduction(mix:int:omp_out ^= omp_in)
#pragma omp target parallel for reduction(mix:count) // error-here: `declare reduction`
  for (int i = 0; i < 9; i++) count ^= i;
  return last + count;
}
