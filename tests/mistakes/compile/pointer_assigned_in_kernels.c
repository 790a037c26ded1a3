// A kernels region assigns a pointer that the host reads afterwards.
int main(void) {
  int a[8] = {0}, *p = a;
#pragma acc kernels copy(a) // error-here: assigns the pointer `p`
  { p = p + 3; }
  return *p;
}
