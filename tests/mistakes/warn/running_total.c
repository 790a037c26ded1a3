// Neither a reduction nor a private copy would keep this loop's result, so the remedy names neither.
int main(void) {
  int totals[100], sum = 0;
#pragma acc kernels // error-here: runs in one thread // says: store them all in an earlier loop
  for (int i = 0; i < 100; i++) totals[i] = sum += i * i % 7;
  return totals[0];
}
