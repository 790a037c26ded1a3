// A loop of a kernels region assigns a pointer that the host reads afterwards.
int main(void) {
  int a[8] = {0}, *p = a;
#pragma acc kernels copy(a) // error-here: assigns the pointer `p`
  for (int i = 0; i < 3; i++) p += a[i];
  return *p;
}
