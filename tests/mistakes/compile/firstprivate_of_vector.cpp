// A firstprivate clause names an object that has a copy constructor.
#include <vector>

int main() {
  std::vector<int> v(4, 1);
#pragma acc parallel num_gangs(1) firstprivate(v) // error-here: copy constructor
  v[0] = 9;
  return v[0];
}
