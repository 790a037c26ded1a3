#pragma acc routine gang(dim:4) // error-here: must be 1, 2 or 3
void routine(void);
#pragma acc routine seq bind(routine) // error-here: no function or lambda follows
int variable;

void loops(int a[9][9]) {
#pragma acc kernels loop gang(dim:2) // error-here: takes no `dim` under `kernels`
  for (int i = 0; i < 9; i++) a[i][0] = 0;
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < 9; i++)
#pragma acc loop vector // error-here: belongs to the `collapse`
    for (int j = 0; j < 9; j++) a[i][j] = 0;
}
