struct __attribute__((packed)) tally {
  char flag;
  double sum;
};

void add(struct tally t, int n) {
#pragma acc parallel loop reduction(+:t) // error-here: can't reduce
  for (int i = 0; i < n; i++) t.sum += i;
}
