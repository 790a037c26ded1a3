int main(int count, char **words) {
  double three[3], out[100];
#pragma acc parallel loop private(three) copyout(out)
  for (int i = 0; i < 100; i++) {
#pragma acc loop seq
    for (int k = 0; k < count + 3; k++) three[k] = i; // error-here: a kernel wrote three[3], which is outside
    out[i] = three[i % 3];
  }
}
