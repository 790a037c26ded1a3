// The counter is updated atomically, but read plainly.
int main(void) {
  int next[1] = {0}, slot[500];
#pragma acc parallel loop copy(next) copyout(slot)
  for (int i = 0; i < 500; i++) {
    slot[i] = next[0]; // error-here: next[0] // says: only one of the two accesses is atomic
#pragma acc atomic update
    next[0]++;
  }
}
