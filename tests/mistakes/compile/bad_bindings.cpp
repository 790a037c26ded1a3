int last(int x) { return x; }
#pragma acc routine seq bind(last)
int middle(int x) { return x; }
#pragma acc routine seq bind(middle) // error-here: has a `bind` of its own
int first(int x) { return x; }
#pragma acc routine(middle) seq bind(first) // error-here: bound to two names
#pragma acc routine seq bind(last) // error-here: parameters or result are different
int real(double x) { return x; }
#pragma acc routine seq bind(nothing) // error-here: not a function that this file has
int lost(int x) { return x; }

int captures(int n) {
  auto closure = [n](int x) { return x + n; };
#pragma acc routine seq bind(closure) // error-here: can capture nothing
  auto plain = [](int x) { return x; };
  return plain(closure(n));
}
