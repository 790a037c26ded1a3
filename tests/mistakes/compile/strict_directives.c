// Each of these builds without -acc=strict.
// flags: -acc=strict
#pragma acc routine(undeclared) seq // error-here: not declared before
void undeclared(void);
static int early(void) { return 1; }
#pragma acc routine(early) seq // error-here: defined before its `routine`
#pragma acc routine // error-here: has no level
int no_level(void);
#pragma acc routine gang device_type(nvidia) worker // error-here: for one device type
int two_levels(void);
#pragma acc routine seq // error-here: where it can apply
int table[9];
#pragma acc declare create(table)
#pragma acc declare copyin(table) // error-here: more than once
int other[9];
#pragma acc declare create(other[0:3]) // error-here: `declare` takes only the name

struct { int sum, *p; } s;

int liberties(int *a, int n) {
  int sum = 0;
#pragma acc parallel for // error-here: not the name of a directive
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma acc parallel loop reduction(-:sum) // error-here: not a reduction operator
  for (int i = 0; i < n; i++) sum -= i;
#pragma acc parallel loop reduction(+:s.sum) // error-here: can't be reduced
  for (int i = 0; i < n; i++) s.sum += i;
#pragma acc parallel loop vector(32) // error-here: only under `kernels`
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma acc kernels loop independent gang(4) num_gangs(4) // error-here: gives already
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma acc parallel loop gang num_gangs(2, 2) reduction(+:sum) // error-here: several gang dimensions
  for (int i = 0; i < n; i++) sum += i;
#pragma acc parallel loop // error-here: followed by a `for`
  { for (int i = 0; i < n; i++) a[i] = 0; }
#pragma acc parallel loop collapse(2) // error-here: tightly nested
  for (int i = 0; i < n; i++) {
    int row = i * n;
#pragma acc cache(a[row:4]) // error-here: between the loops
    for (int j = 0; j < n; j++) {
#pragma acc cache(a) // error-here: not all of `a`
      a[row + j] = 0;
    }
  }
#pragma acc cache(a[0:4]) // error-here: inside a loop
#pragma acc host_data use_device(s.p) // error-here: `use_device` takes only
  a = s.p;
  if (n)
#pragma acc update self(table) // error-here: in place of a statement
    n++;
#pragma acc loop
  for (int i = 0; i < n; i++)
    if (a[i]) break; // error-here: not `seq`
#pragma acc data // error-here: nothing to act on
  return sum; // error-here: leaves a structured block
}
