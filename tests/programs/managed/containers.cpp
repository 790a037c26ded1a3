// The standard containers, and every form of new, need no clause.
// flags: -gpu=managed -std=c++17
#include "../expect.h"
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <thread>
#include <vector>

struct Tree {
  int value;
  std::unique_ptr<Tree> left;
};

struct alignas(128) Wide {
  int value;
};

// One is filled before main, and both are read as the program ends.
static std::vector<std::string> names(3, std::string(40, 'x'));
static std::list<std::string> late;

int main() {
  int n = opaque(64);
  std::vector<std::vector<double>> rows(n);
  std::thread filler([&] {
    for (int i = 0; i < n; i++) rows[i].assign(i + 1, 1);
  });
  filler.join();
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (double &value : rows[i]) value += i;
  CHECK_EACH(i, n, rows[i].back(), i + 1);

  names.push_back("short");
  names[0] += std::string(1000, 'y');
  late.push_back(names[0]);
  const std::string *all = names.data();
  long letters = 0;
#pragma acc parallel loop reduction(+ : letters)
  for (int i = 0; i < 4; i++)
    for (size_t j = 0; j < all[i].size(); j++) letters += all[i][j] != 'x';
  CHECK(letters, 1005);

  auto root = std::make_unique<Tree>();
  for (int i = 1; i <= 10; i++) root = std::unique_ptr<Tree>(new Tree{i, std::move(root)});
  Wide *wide = new Wide[3]();
  int **cells = new (std::nothrow) int *[1]{new int(0)};
  CHECK(reinterpret_cast<std::uintptr_t>(wide) % 128, 0);
#pragma acc serial
  for (Tree *tree = root.get(); tree; tree = tree->left.get()) wide[tree->value % 3].value += tree->value, ++**cells;
  CHECK(wide[1].value, 1 + 4 + 7 + 10);
  CHECK(**cells, 11);
  delete *cells;
  delete[] cells;
  delete[] wide;
  return ok();
}
