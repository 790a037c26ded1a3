// flags: -mp=gpu
// says: :10 in sweep
namespace space {
void sweep(int *a, int index) {
#pragma omp target teams num_teams(1) thread_limit(8) map(a[0 : 8])
#pragma omp parallel
  {
    a[index % 8] = 1;
#pragma omp barrier
    ++index; // error-here: a race
  }
}
} // namespace space

int main() {
  int a[8];
  space::sweep(a, 0);
}
