// The clause names the one element p[n], and the kernel walks the n before it.
void walk(int n, float *p) {
#pragma acc parallel loop copy(p[n]) // error-here: p[0:n]
  for (int i = 0; i < n; i++) p[i] += 1;
}

int main(void) {}
