int main(void) {
  double weights[100] = {0}, sum = 0;
#pragma acc data copyin(weights)
  {
    weights[40] = 2;
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 100; i++) sum += weights[i]; // error-here: a kernel read weights[40]
  }
  return sum != 2;
}
