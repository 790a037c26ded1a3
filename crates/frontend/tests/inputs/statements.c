/* Defines the markers to print themselves, so that the output shows which statements each construct covers. */
int printf(const char *, ...);
void __gangway_value(int id, int operand, long long value) { printf("value %d.%d = %lld\n", id, operand, value); }
void __gangway_variable(int id, int operand, const volatile void *address, __SIZE_TYPE__ size, int type,
                        void (*construct)(void *)) { printf("variable %d.%d\n", id, operand); }
void __gangway_subscript(int id, int operand, long long lower, long long length, __SIZE_TYPE__ stride, int indirect) {
  printf("subscript %d.%d = %lld:%lld\n", id, operand, lower, length);
}
void *__gangway_begin(int id, int parent, const char *text, const char *file, int line) {
  printf("begin %d in %d, line %d: %s\n", id, parent, line, text);
  return (char *)0 + id;
}
void __gangway_end(int id) { printf("end %d\n", id); }
void __gangway_leave(void **token) { printf("leave %d\n", (int)(long)*token); }

#define HERE printf("  at %d:%d\n", __builtin_LINE(), __builtin_COLUMN())
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define TWO (1 + 1)

static void branches(int yes) {
  if (yes)
#pragma acc serial
    if (!yes) HERE; else HERE;
  else HERE;
  if (!yes)
#pragma acc wait
    HERE;
  else
#pragma acc kernels
    do HERE; while (0); HERE;
  switch (yes) {
  case 1 ? 1 : 2:
#pragma acc wait(TWO)
  default:
#pragma acc parallel
  again: switch (yes) { case 0: goto again; default: break; }
  }
  PRAGMA(acc wait(1)) PRAGMA(acc wait(2)) HERE;
}

static int scopes(void) {
  int a[5], lower = 1;
#pragma acc declare create(a[lower++:])
#pragma acc data copy(a[:lower++]) if(lower == 0) deviceptr(a)
  return ({
#pragma acc host_data use_device(a)
    HERE;
    lower;
  });
}

static int loops(void) {
  int i, sum = 0;
#pragma omp parallel for
#pragma unroll 2
#pragma acc parallel for reduction(+:sum) num_gangs(TWO) tile(*) pcopy(i)
#pragma omp simd
  for (i = 0; i < 2; i++) {
#pragma acc cache(sum)
    if (i) continue;
#pragma acc atomic
    sum++;
  }
#pragma acc loop seq
  while (1) {
#pragma acc loop vector
    for (i = 0; i < 1; i++) HERE;
    return sum;
  }
}

int main(void) {
  branches(1);
  printf("lower is %d\n", scopes());
  return loops() - 1;
}
