// A dense layer and a softmax over each row, through a small matrix class, with OpenMP.
// flags: -mp=gpu
#include "../bench.h"

#include <algorithm>
#include <cmath>

struct Matrix {
  int rows, columns;
  double *values;
  double &operator()(int row, int column) const { return values[(long)row * columns + column]; }
};

static void classify(Matrix samples, Matrix weights, const double *bias, Matrix scores) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int sample = 0; sample < samples.rows; sample++)
    for (int label = 0; label < weights.rows; label++) {
      double sum = bias[label];
      for (int feature = 0; feature < samples.columns; feature++) sum += samples(sample, feature) * weights(label, feature);
      scores(sample, label) = sum / samples.columns;
    }
#pragma omp target teams distribute parallel for
  for (int sample = 0; sample < scores.rows; sample++) {
    double most = scores(sample, 0), total = 0;
    for (int label = 1; label < scores.columns; label++) most = std::max(most, scores(sample, label));
    for (int label = 0; label < scores.columns; label++) total += scores(sample, label) = std::exp(scores(sample, label) - most);
    for (int label = 0; label < scores.columns; label++) scores(sample, label) /= total;
  }
}

int main(int argc, char **argv) {
  int count = SIZE(30000, 500), features = SIZE(300, 100), labels = SIZE(1000, 200);
  long inputs = (long)count * features, outputs = (long)count * labels;
  double ms, *x = noisy(inputs, 0), *w = noisy(labels * features, 1), *bias = noisy(labels, 2), *y = noisy(outputs, 3);
#pragma omp target data map(to : x[0:inputs], w[0:labels * features], bias[0:labels]) map(from : y[0:outputs])
  MEASURE(ms, classify({count, features, x}, {labels, features, w}, bias, {count, labels, y}));
  report("classifier", ms, checksum(y, outputs));
}
