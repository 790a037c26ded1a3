// A record is reduced member by member, each in its own type.
#include <array>
#include <complex>
#include <cstdio>

#define CHECK(test) if (!(test)) return printf("line %d\n", __LINE__), 1

struct Base { unsigned char small; };
struct Mixed : Base {
  static int unrelated;
  double real;
  short pair[2];
  struct { float inner; unsigned wide; } part;
};

template <class T> struct Holder {
  std::array<T, 3> cells{};
  void add(int n) {
#pragma acc parallel loop reduction(+:cells)
    for (int i = 0; i < n; i++) cells[i % 3] += T(2);
  }
};

int main() {
  Mixed most = {{200}, -5, {-9, 7}, {-1, 3000000000u}};
#pragma acc parallel loop reduction(max:most)
  for (int i = 0; i < 1000; i++) {
    if (i % 100 > most.small) most.small = i % 100;
    if (-i - 1 > most.real) most.real = -i - 1;
    if (-i - 2 > most.pair[i % 2]) most.pair[i % 2] = -i - 2;
    if (i > most.part.inner) most.part.inner = i;
    if (unsigned(i) > most.part.wide) most.part.wide = i;
  }
  CHECK(most.small == 200 && most.real == -1 && most.pair[0] == -2 && most.pair[1] == 7);
  CHECK(most.part.inner == 999 && most.part.wide == 3000000000u);

  struct Moments { int count; double sum; } moments[20] = {}, *some = moments + 10;
#pragma acc parallel loop reduction(+:some[2:5]) async
  for (int i = 0; i < 500; i++) some[2 + i % 5].count++, some[2 + i % 5].sum += 0.5;
#pragma acc wait
  for (int k = 0; k < 20; k++) CHECK(moments[k].count == (k >= 12 && k < 17) * 100 && moments[k].sum == moments[k].count / 2);

  std::complex<float> turns[2] = {1, 2};
#pragma acc parallel loop reduction(*:turns)
  for (int i = 0; i < 202; i++) turns[i % 2] *= std::complex<float>(0, 1);
  CHECK(turns[0] == std::complex<float>(0, 1) && turns[1] == std::complex<float>(0, 2));

  Holder<std::complex<double>> holder;
  holder.add(301);
  CHECK(holder.cells[0] == 202. && holder.cells[2] == 200.);
  puts("ok");
}
