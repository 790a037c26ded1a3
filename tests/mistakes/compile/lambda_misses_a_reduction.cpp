static double total;

void sum(int n) {
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < n; i++) {
    auto add = [&](double x) { total += x; }; // error-here: the original `total`
    add(i);
  }
}
