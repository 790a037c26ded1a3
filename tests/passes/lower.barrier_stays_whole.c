// Checks that the optimiser keeps one barrier between two guarded runs, and doesn't copy it into each side of a guard.
// ptx-count: 2 barrier.sync
int main(void) {
  static int head[37], cell[37][150];
#pragma acc parallel loop gang num_gangs(37) copyout(head, cell)
  for (int g = 0; g < 37; g++) {
    head[g] = g;
#pragma acc loop vector
    for (int l = 0; l < 150; l++) cell[g][l] = head[g] + l;
  }
  return cell[0][0];
}
