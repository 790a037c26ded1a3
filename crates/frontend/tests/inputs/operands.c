/* Each `expect` is a marker of the directive below it, in order: `variable SIZE TYPE CONSTRUCT` or
   `subscript LOWER LENGTH STRIDE INDIRECT`. A `_` is a value known only at run time. */
#define N 10
enum sign { minus = -1 };
struct row { int *restricted; double cells[4]; };
extern double unsized[];
double table[N];
/* expect: variable 80 0 null */
#pragma acc declare create(table)

void scalars(register int count) {
  register unsigned short small;
  register implicit;
  const volatile double real = 1;
  _Bool flag;
  _Complex float pair;
  enum sign sign;
  int *__restrict pointer;
  struct row row;
  /* expect: variable 4 2 null; variable 2 3 null; variable 4 2 null; variable 8 4 null; variable 1 1 null */
#pragma acc update device(count, small, implicit, real, flag)
  /* expect: variable 8 5 null; variable 4 2 null; variable 8 6 null; variable 40 0 null; variable 32 0 null */
#pragma acc update device(pair, sign, pointer, row, row.cells)
  int declared_after;
}

void sections(int n, void *bytes, float **rows, short (*blocks)[3], double (*sized)[n]) {
  double variable[n];
  /* expect: variable 0 6 null; subscript 0 _ 1 1; variable 0 0 null; subscript 2 10 8 0 */
#pragma acc update device(bytes[:n], unsized[2:N])
  /* expect: variable 0 6 null; subscript 1 1 8 1; subscript 0 5 4 1 */
#pragma acc update device(rows[1][0:5])
  /* expect: variable 0 6 null; subscript 0 _ 6 1; subscript 0 3 2 0 */
#pragma acc update device(blocks[0:n][:])
  /* expect: variable _ 0 null; variable 8 6 null; variable 0 6 null; subscript 0 2 _ 1; subscript 0 _ 8 0 */
#pragma acc update device(variable, sized, sized[0:2][:])
}

void parameters(int n, double grid[N][4], int list[static const 7], int open[]) {
  /* expect: variable 0 6 null; subscript 0 10 32 1; variable 0 6 null; subscript 2 5 4 1; variable 8 6 null */
#pragma acc update device(grid, list[2:], open)
  {
    int first = 0, *list = &first;
    /* expect: variable 8 6 null; variable 8 6 null */
#pragma acc data copy(list) deviceptr(grid)
    ;
  }
}

void old_style(n, list) int n; int list[3]; {
  /* expect: variable 0 6 null; subscript 0 3 4 1 */
#pragma acc declare copy(list)
}
