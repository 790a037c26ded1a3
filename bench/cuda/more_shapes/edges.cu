// One kernel. A thread marches down a column, and keeps the last rows of both blurs in registers.
#include "twin.cuh"

constexpr int ROWS = 32;

__device__ double blend(double before, double here, double after) { return 0.25 * (before + after) + 0.5 * here; }

__global__ void detect(int height, int width, const double *__restrict__ image, double *__restrict__ edges) {
  int x = 2 + blockIdx.x * 128 + threadIdx.x, first = 2 + blockIdx.y * ROWS;
  if (x >= width - 2) return;
  double across[3][3] = {}, smooth[3][3] = {};
#pragma unroll 6
  for (int y = first - 2; y < min(first + ROWS, height - 2) + 2; y++) {
    const double *row = image + (long)y * width + x;
#pragma unroll
    for (int i = 0; i < 3; i++) {
      across[0][i] = across[1][i], across[1][i] = across[2][i], across[2][i] = blend(row[i - 2], row[i - 1], row[i]);
      smooth[0][i] = smooth[1][i], smooth[1][i] = smooth[2][i], smooth[2][i] = blend(across[0][i], across[1][i], across[2][i]);
    }
    double dx = smooth[1][2] - smooth[1][0], dy = smooth[2][1] - smooth[0][1];
    if (y >= first + 2) edges[(long)(y - 2) * width + x] = sqrt(dx * dx + dy * dy);
  }
}

int main(int argc, char **argv) {
  int height = SIZE(6000, 900), width = SIZE(8000, 1200), all = height * width;
  double ms, *image = to_device(noisy(all, 0), all), *edges = to_device(noisy(all, 1), all);
  MEASURE(ms, (detect<<<dim3(blocks(width - 4, 128), blocks(height - 4, ROWS)), 128>>>(height, width, image, edges), finish()));
  report("edges", ms, checksum(to_host(edges, all), all));
}
