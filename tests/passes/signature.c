// Each variable becomes parameters, by what the region does with it.
// only: define parameter private
void f(int n, double *restrict a) {
  double table[4] = {1, 2, 3, 4}, own;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { own = i; a[i] = own + table[i % 4]; }
}

// The pass changes:
// - define void @f_5_0(ptr readonly captures(none) %, ptr writeonly captures(none) %, ptr readonly captures(none) %, ptr readonly captures(none) %) #
// + define void @f_5_0(ptr %, i64 %n, ptr %table, ptr %a) #
// + private own
// + parameter Value n
// + parameter Mapped table
// + parameter Range
// + parameter Pointer a
