// An edge detector as a pipeline of passes over images, which live in vectors: two blurs, two gradients and their magnitude.
#include "../bench.h"

#include <vector>

static void detect(int height, int width, const double *image, double *edges, std::vector<double> (&work)[4]) {
  int all = height * width;
  double *across = work[0].data(), *smooth = work[1].data(), *dx = work[2].data(), *dy = work[3].data();
  auto blend = [](double before, double here, double after) { return 0.25 * (before + after) + 0.5 * here; };
#pragma acc kernels present(image[0:all], edges[0:all]) create(across[0:all], smooth[0:all], dx[0:all], dy[0:all])
  {
    for (int y = 0; y < height; y++)
      for (int x = 1; x < width - 1; x++)
        across[y * width + x] = blend(image[y * width + x - 1], image[y * width + x], image[y * width + x + 1]);
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        smooth[y * width + x] = blend(across[(y - 1) * width + x], across[y * width + x], across[(y + 1) * width + x]);
    for (int y = 2; y < height - 2; y++)
      for (int x = 2; x < width - 2; x++) {
        dx[y * width + x] = smooth[y * width + x + 1] - smooth[y * width + x - 1];
        dy[y * width + x] = smooth[(y + 1) * width + x] - smooth[(y - 1) * width + x];
      }
    for (int y = 2; y < height - 2; y++)
      for (int x = 2; x < width - 2; x++)
        edges[y * width + x] = sqrt(dx[y * width + x] * dx[y * width + x] + dy[y * width + x] * dy[y * width + x]);
  }
}

int main(int argc, char **argv) {
  int height = SIZE(6000, 900), width = SIZE(8000, 1200), all = height * width;
  double ms, *image = noisy(all, 0), *edges = noisy(all, 1);
  std::vector<double> work[4];
  for (auto &each : work) each.resize(all);
#pragma acc data copyin(image[0:all]) copy(edges[0:all])
  MEASURE(ms, detect(height, width, image, edges, work));
  report("edges", ms, checksum(edges, all));
}
