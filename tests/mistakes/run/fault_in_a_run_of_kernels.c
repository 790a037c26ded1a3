// targets: check gpu
int main(void) {
  static int a[64];
  int *volatile hidden = (int *)64, *wild = hidden;
#pragma acc data copy(a)
  {
    for (int step = 0; step < 1000; step++) {
#pragma acc parallel loop async(1)
      for (int i = 0; i < 64; i++) a[i]++;
#pragma acc serial async(1) deviceptr(wild) // error-here: in the kernel
      if (step == 900) *wild = a[0];
    }
#pragma acc wait
  }
}
