// The loop that clears each set bit in turn becomes one instruction.
// only: ctpop
void count(unsigned word, int *result) {
#pragma acc serial copyout(result[0 : 1])
  {
    int bits = 0;
    for (unsigned rest = word; rest; rest &= rest - 1) bits++;
    *result = bits;
  }
}

// The pass changes:
// +   % = call i32 @llvm.ctpop.i32(i32 %)
// + declare i32 @llvm.ctpop.i32(i32) #
