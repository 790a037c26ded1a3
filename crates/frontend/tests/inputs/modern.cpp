// The expectations are written as in `operands.c`.
const char *text = R"x(
#pragma acc nonsense )" {
)x";

constexpr int sum(int n) {
  int total = 0;
  // expect: variable 4 2 null; variable 4 2 _
#pragma acc data copy(total) if(n > 1'0)
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < n; i++) total += i;
  return total;
}
static_assert(sum(4) == 6);

enum class Byte : unsigned char {};
template <int A, int B> constexpr int product() { return A * B; }

template <class T, class = decltype(T())> auto generic(T value) -> T try {
#pragma acc routine seq
  auto each = [&](auto &item, float list[2]) mutable {
    // expect: variable 1 3 null; variable 1 3 null; variable 0 6 null; subscript 0 2 4 1
#pragma acc parallel copy(item, value, list) num_workers(product<2, 3>())
    [[maybe_unused]] label: if constexpr (sizeof(T) > 1) [] { return; }();
  };
  each(value, nullptr);
  return value;
} catch (...) {
  throw;
}

int use(int n) { return sum(n) + int(generic(Byte())); }
