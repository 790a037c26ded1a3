// Only the static that starts with addresses, and that nothing writes, becomes a constant.
// only: @f.
int f(int i) {
  static const char *read[] = {"ab", "cd"}, *written[] = {"ef", "gh"};
  static int numbers[] = {1, 2};
  written[i] = "";
  return read[i][0] + numbers[i];
}

int g(int i) {
#pragma acc serial copy(i)
  i = f(i);
  return i;
}

// The pass changes:
// - @f.read = internal global [2 x ptr] [ptr @.str, ptr @.str.1], align 16
// + @f.read = internal constant [2 x ptr] [ptr @.str, ptr @.str.1], align 16
