void fill(int (*cells)[8]) {
#pragma acc parallel loop gang(dim:1) num_gangs(2, 2) copy(cells[0:8])
  for (int i = 0; i < 8; i++)
#pragma acc loop gang(dim:2) // error-here: can't be inside a `gang(dim:1)` loop
    for (int j = 0; j < 8; j++) cells[i][j] = 1;
}
