static void row(int *r) {
#pragma acc parallel loop copy(r[0:9]) // error-here: can't run this directive
  for (int j = 0; j < 9; j++) r[j] = j;
}

void rows(int a[9][9]) {
#pragma acc parallel loop
  for (int i = 0; i < 9; i++) row(a[i]);
}
