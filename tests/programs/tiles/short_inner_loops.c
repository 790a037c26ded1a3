// Each thread runs an inner loop itself if the launch finds it short. Both versions give the same counts.
#include "../expect.h"

enum { N = 700, LONGEST = 40 };

static void compare(int n, int length, const char *restrict text, const char *restrict word, int *restrict misses) {
#pragma acc parallel loop copyin(text[0:n + length], word[0:length]) copyout(misses[0:n]) // info: whose inner ones are short
  for (int i = 0; i < n; i++) {
    int count = 0;
    for (int j = 0; j < length; j++) count += text[i + j] != word[j];
    misses[i] = count;
  }
}

int main(void) {
  static char text[N + LONGEST], word[LONGEST];
  static int misses[N];
  for (int i = 0; i < N + LONGEST; i++) text[i] = i % 2;
  for (int length = 0; length <= LONGEST; length += 5) {
    compare(opaque(N), opaque(length), text, word, misses);
    CHECK_EACH(i, N, misses[i], (length + i % 2) / 2);
  }
  puts("ok");
}
