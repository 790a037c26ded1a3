// A GPU's kernel takes at most 4 KiB of parameters.
// only: message
#define TWICE(f, name) f(name##0) f(name##1)
#define EIGHT(f, name) TWICE(f, name##0) TWICE(f, name##1) TWICE(f, name##2) TWICE(f, name##3)
#define MANY(f, name) EIGHT(f, name##0) EIGHT(f, name##1) EIGHT(f, name##2) EIGHT(f, name##3)
#define GROUPS(f, name) MANY(f, name##0) MANY(f, name##1) MANY(f, name##2) MANY(f, name##3)
#define ALL(f) GROUPS(f, a) GROUPS(f, b) GROUPS(f, c) GROUPS(f, d)
#define DECLARE(name) int name = n;
#define ADD(name) +name
void f(int n, int *sum) {
  ALL(DECLARE)
#pragma acc serial copyout(sum[0:1])
  *sum = ALL(ADD);
}

// The pass changes:
// + message at line 12: this region passes more than 510 words to a kernel
