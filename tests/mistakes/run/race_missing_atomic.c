// Several iterations count into the same bin.
int main(void) {
  static int keys[1000], bins[10];
  for (int i = 0; i < 1000; i++) keys[i] = i % 10;
#pragma acc parallel loop copyin(keys) copy(bins)
  for (int i = 0; i < 1000; i++) bins[keys[i]] += 1; // error-here: a race: a kernel read bins[ // says: `atomic update`
  return bins[0] != 100;
}
