// The program shares out its own work, among what turns out to be one thread.
// flags: -mp=gpu
#include <omp.h>

int main(void) {
  int a[999];
#pragma omp target parallel
  {
    int first = omp_get_thread_num(); // error-here: each team has one thread here
    for (int i = first; i < 999; i += omp_get_num_threads()) a[i] = i;
  }
  return a[0];
}
