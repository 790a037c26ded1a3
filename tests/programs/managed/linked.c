// Kernels follow pointers to any depth, from the heap, the stack and globals, and may change them.
// flags: -gpu=managed
#include "../expect.h"

struct node {
  struct node *next;
  double *value;
};

struct pair {
  int *first, *second;
};

static struct node **lists;

int main(void) {
  int n = opaque(200);
  lists = calloc(n, sizeof *lists);
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i % 7; j++) {
      struct node *node = malloc(sizeof *node);
      *node = (struct node){lists[i], malloc(sizeof(double))};
      *node->value = j;
      lists[i] = node;
    }
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    struct node *reversed = NULL;
    for (struct node *node = lists[i], *next; node; node = next) {
      *node->value += i;
      next = node->next, node->next = reversed, reversed = node;
    }
    lists[i] = reversed;
  }
  CHECK_EACH(i, n, *lists[i]->value, i);
  CHECK(*lists[6]->next->next->value, 8);

  int *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
  struct pair pair = {a, b};
#pragma acc serial
  {
    pair.first[1] = 5;
    int *first = pair.first;
    pair.first = pair.second, pair.second = first;
  }
  CHECK(pair.first == b && pair.second == a, 1);
  CHECK(a[1], 5);

  // What one region leaves in a pointer is there for the next.
#pragma acc data copy(pair)
  for (int step = 0; step < 3; step++) {
#pragma acc serial
    {
      pair.first[0] = pair.second[0] + 1;
      int *first = pair.first;
      pair.first = pair.second, pair.second = first;
    }
  }
  CHECK(pair.first == a && a[0] == 2 && b[0] == 3, 1);

  double *total = calloc(1, sizeof *total);
#pragma acc parallel loop reduction(+ : total[0:1])
  for (int i = 0; i < n; i++) total[0] += *lists[i]->value;
  CHECK(*total, n * (n - 1) / 2);
  return ok();
}
