// An update that acquires or releases has a fence on each side, and a relaxed one has none.
// ptx-count: 2 fence.sc.gpu
int main(void) {
  int counts[2] = {0};
#pragma acc parallel loop copy(counts)
  for (int i = 0; i < 1000; i++) __atomic_fetch_add(&counts[0], 1, __ATOMIC_RELAXED);
#pragma acc serial copy(counts)
  __atomic_fetch_add(&counts[1], counts[0], __ATOMIC_ACQ_REL);
  return counts[1];
}
