int mistakes(int n) {
  int sum = 0, local[9];
#pragma acc declare link(local) // error-here: `link` takes a global
#pragma acc enter data attach(sum) // error-here: takes a pointer
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++) {
#pragma acc loop reduction(max:sum) // error-here: inside a reduction with `+`
    for (int j = 0; j < n; j++) sum = j > sum ? j : sum;
  }
  return sum;
}
