// A function called from a kernel throws.
static int checked(int value) {
  if (value < 0) throw value; // error-here: throw
  return value;
}

int main(int argc, char **) {
  int a[100];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 100; i++) a[i] = checked(i - argc);
  return a[99];
}
