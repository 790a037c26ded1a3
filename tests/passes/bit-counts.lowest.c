// The search for the lowest set bit starts at that bit.
// only: cttz
static int first(unsigned word) {
  for (int bit = 0; bit < 32; bit++)
    if (word >> bit & 1) return bit;
  return -1;
}

void lowest(unsigned word, int *result) {
#pragma acc serial copyout(result[0 : 1])
  *result = first(word);
}

// The pass changes:
// +   % = call i32 @llvm.cttz.i32(i32 %, i1 false)
// + declare i32 @llvm.cttz.i32(i32, i1 immarg) #
