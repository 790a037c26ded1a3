// Each of these builds without -acc=strict.
// flags: -acc=strict
extern int shared[9];
int total, unlisted;
#pragma acc declare create(total)

#pragma acc routine vector
void lanes(int *a) {
#pragma acc loop worker // error-here: above the level
  for (int i = 0; i < 9; i++) a[i] = unlisted; // error-here: in no `declare`
}

#pragma acc routine seq
void alone(int *a) {
  static int calls;
  calls++; // error-here: static or saved variable `calls`
  lanes(a); // error-here: not free here
#pragma acc init // error-here: is for the host
#pragma acc loop reduction(+:total) // error-here: in an orphaned loop
  for (int i = 0; i < 9; i++) total += i;
}

#pragma acc routine seq nohost
int device_only(void);
#pragma acc routine(device_only) vector // error-here: another level
int unmarked(void);
#pragma acc routine vector
void row(int *a) { a[0] = 1; }

int liberties(int *a, int n, double _Complex *z) {
#pragma acc declare present(shared) // error-here: `extern` variable
  int sum = device_only(), array[9]; // error-here: is `nohost`
#pragma acc parallel loop tile(n) deviceptr(array) // error-here: must be a constant // error-here: is not a pointer
  for (int i = 0; i < 9; i++) array[i] = unmarked(); // error-here: has no `routine` directive
#pragma acc parallel
#pragma acc loop gang vector reduction(+:sum) // error-here: in no clause of its compute construct
  for (int i = 0; i < n; i++) {
    row(a + i); // error-here: `row` needs a level
    sum += i;
  }
#pragma acc atomic
  *z += 1; // error-here: wider than the hardware's
  return sum;
}
