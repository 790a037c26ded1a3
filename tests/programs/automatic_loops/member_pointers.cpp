// Pointers that are loaded from an object are tested on the device, even when the loop's own writes could change them.
#include <cstdio>

enum { N = 5000 };

struct Image {
  unsigned char *to;
  const unsigned char *from;

  void brighten(int n) {
#pragma acc kernels copyin(this[0:1], from[0:n]) copy(to[0:n])
    for (int i = 0; i < n; i++) to[i] = from[i] + 1; // info: Loop is parallelizable if
  }
};

int main() {
  static unsigned char pixels[2 * N];
#pragma acc data copy(pixels)
  {
    Image{pixels + 1, pixels}.brighten(N - 1);
    Image{pixels + N, pixels}.brighten(N);
    Image{pixels, pixels}.brighten(2 * N);
  }
  for (int i = 0; i < N; i++)
    if (pixels[i] != (i + 1) % 256 || pixels[N + i] != (i + 2) % 256) return printf("pixel %d is wrong\n", i), 1;
  puts("ok");
}
