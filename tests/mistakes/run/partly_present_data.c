// An inner section reaches beyond the part already mapped.
// targets: check gpu
int main(void) {
  static int levels[100];
#pragma acc data copy(levels[0:60])
  {
#pragma acc parallel loop copy(levels[40:60]) // error-here: levels
    for (int i = 40; i < 100; i++) levels[i] = i;
  }
  return 0;
}
