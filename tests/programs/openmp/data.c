// What moves between the host and a device with its own memory, and when.
// flags: -mp=gpu
// targets: check gpu
// check: allow=stale
#include <omp.h>
#include <openacc.h>

#include "../expect.h"

enum { N = 8 };

#pragma omp declare target
int step = 2, table[N];
static int stepped(int i) { return table[i] + step; }
#pragma omp end declare target
int linked[N];
#pragma omp declare target link(linked)

static void counts(void) {
  int a[N] = {1}, seen = 0, device = omp_get_default_device();
#pragma omp target enter data map(to:a)
  CHECK(acc_is_present(a, sizeof a), 1);
  a[0] = 2;
#pragma omp target map(tofrom:a) map(from:seen)
  seen = a[0]++;
  CHECK(seen, 1);
  a[0] = 7;
#pragma omp target map(always, tofrom:a) map(from:seen)
  seen = a[0]++;
  CHECK(seen, 7);
  CHECK(a[0], 8);
#pragma omp target data map(present, alloc:a)
  {
#pragma omp target enter data map(alloc:a)
#pragma omp target exit data map(release:a)
    CHECK(omp_target_is_present(a, device), 1);
#pragma omp target exit data map(delete:a)
    CHECK(omp_target_is_present(a, device), 0);
  }
  // Of absent data, these do nothing.
#pragma omp target update from(a)
#pragma omp target exit data map(from:a)
  CHECK(a[0], 8);
}

static void declared(void) {
  int seen = 0;
  step = 100, table[3] = 30, linked[1] = 4;
#pragma omp target update to(table[3:1])
#pragma omp target map(from:seen) map(to:linked)
  seen = stepped(3) + linked[1], step++;
  CHECK(seen, 36);
#pragma omp target update from(step)
  CHECK(step, 3);
}

static void pointers(void) {
  int a[N] = {0}, *p = a;
  struct { int n, *items; } list = {N, a};
#pragma acc data copy(a)
  {
#pragma omp target data use_device_ptr(p)
    {
      CHECK(p == acc_deviceptr(a), 1);
#pragma omp target is_device_ptr(p)
      p[0] = 1;
    }
#pragma omp target data use_device_addr(a)
#pragma omp target has_device_addr(a)
    a[1] = 2;
#pragma omp target
    p[2] = 3;
#pragma omp target map(to:list) map(list.items[0:N])
    list.items[3] = list.n;
  }
  CHECK_EACH(i, 4, a[i], i < 3 ? i + 1 : N);
}

static void conditions(void) {
  int on_host[3], a[1] = {1};
#pragma omp target data map(to:a)
  {
#pragma omp target if(opaque(0)) map(from:on_host[0:1])
    on_host[0] = omp_is_initial_device(), a[0] = 2;
#pragma omp target device(omp_get_initial_device()) map(from:on_host[1:1])
    on_host[1] = omp_is_initial_device(), a[0]++;
#pragma omp target device(0) if(target:opaque(1)) map(from:on_host[2:1])
    on_host[2] = omp_is_initial_device(), a[0] = 9;
  }
  CHECK_EACH(i, 3, on_host[i], i < 2);
  CHECK(a[0], 3);
}

static void dependences(void) {
  int value = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out:value) shared(value)
    {
      for (double start = omp_get_wtime(); omp_get_wtime() < start + 0.05;) {}
      value = 1;
    }
#pragma omp target map(value) depend(inout:value) nowait
    value *= 10;
#pragma omp task depend(inout:value) shared(value)
    value += 2;
  }
  CHECK(value, 12);
}

int main(void) {
  counts();
  declared();
  pointers();
  conditions();
  dependences();
  return ok();
}
