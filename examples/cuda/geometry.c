// A region that calls CUDA device functions, and a CUDA kernel on an OpenACC queue.
//
//     gwcc -acc=gpu -gpu=cc90 geometry.c geometry.cu && ./a.out
#include <openacc.h>
#include <stdio.h>

#include "geometry.h"

Point midpoint(Point a, Point b);
Box grown(Box box, short steps);
void announce(Tag tag, float value);
void negate(float *values, int n, void *stream);

int main(void) {
  enum { N = 1000 };
  float values[N];
#pragma acc data copyout(values)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++) {
      Point middle = midpoint((Point){i, 0, 2}, (Point){i, 2, 4});
      Box box = grown((Box){{0, 0, 0}, {1, 1, i}}, -2);
      values[i] = middle.x + middle.y + middle.z + box.low[0] + box.high[2];
      if (i == 7) announce((Tag){'v', i}, values[i]);
    }
#pragma acc host_data use_device(values)
    negate(values, N, acc_get_cuda_stream(1));
#pragma acc wait(1)
  }
  for (int i = 0; i < N; i++)
    if (values[i] != -2 * i - 4) return printf("values[%d] is %g\n", i, values[i]), 1;
  puts("ok");
}
