/* The sums of one tile of a product, as the matrix instructions lay them out. It is part of `gang.c`.
 *
 * A warp has ROWS by COLUMNS of them, in squares of eight, and two warps lie side by side. In each square, four lanes share a row, and
 * each has two neighbouring sums. */

enum { ROWS = 32, COLUMNS = 64, SQUARE = 8, DEPTH = 8, TERMS_AT_ONCE = 4 };
enum { ACROSS = COLUMNS / SQUARE, SUMS = ROWS * COLUMNS / WARP };
#define UNROLLED _Pragma("clang loop unroll(full)")

/* The target's. In the second, a warp adds TERMS_AT_ONCE terms to two squares, one above the other. */
u32 __gangway_has_matrices(void);
void __gangway_multiply(double *upper, double *lower, double upper_factor, double lower_factor, double column_factor);

INLINE u64 __gangway_product_row(u64 sum) { return thread() / WARP / 2 * ROWS + sum / 2 / ACROSS * SQUARE + thread() % WARP / 4; }

INLINE u64 __gangway_product_column(u64 sum) {
  return thread() / WARP % 2 * COLUMNS + sum / 2 % ACROSS * SQUARE + thread() % 4 * 2 + sum % 2;
}

/* Adds DEPTH terms to each of the thread's sums. A factor's buffer has one term's values for the whole tile, and then the next's. */
INLINE void __gangway_product_step(double *sums, const double *rows, const double *columns, u64 row_pitch, u64 column_pitch) {
  if (!__gangway_has_matrices()) {
    for (u64 term = 0; term < DEPTH; term++)
      UNROLLED for (u64 sum = 0; sum < SUMS; sum++)
        sums[sum] = __builtin_fma(rows[term * row_pitch + __gangway_product_row(sum)],
                                  columns[term * column_pitch + __gangway_product_column(sum)], sums[sum]);
    return;
  }
  /* Of each square's factors, a lane brings one term of one row and of one column. */
  rows += thread() % 4 * row_pitch + __gangway_product_row(0);
  columns += thread() % 4 * column_pitch + thread() / WARP % 2 * COLUMNS + thread() % WARP / 4;
  UNROLLED for (u64 term = 0; term < DEPTH; term += TERMS_AT_ONCE)
    UNROLLED for (u64 down = 0; down < ROWS / SQUARE; down += 2)
      UNROLLED for (u64 across = 0; across < ACROSS; across++) {
        const double *row = rows + term * row_pitch + down * SQUARE;
        double *upper = sums + (down * ACROSS + across) * 2;
        __gangway_multiply(upper, upper + 2 * ACROSS, row[0], row[SQUARE], columns[term * column_pitch + across * SQUARE]);
      }
}
