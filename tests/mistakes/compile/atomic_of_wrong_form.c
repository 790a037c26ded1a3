// The statement under atomic update does not update its target.
int main(void) {
  int total = 0, other = 1;
#pragma acc parallel loop copy(total)
  for (int i = 0; i < 100; i++) {
#pragma acc atomic update
    total = other + i; // error-here: atomic
  }
  return total;
}
