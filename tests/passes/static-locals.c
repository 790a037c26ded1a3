// A routine that an OpenMP region calls has its static declared before `main`.
// flags: -mp=gpu
// only: global_ctors
static int next(void) {
  static int count = 10;
  return ++count;
}

int f(void) {
  int result;
#pragma omp target map(from : result)
  result = next();
  return result;
}

// The pass changes:
// - @llvm.global_ctors = appending dso_local global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 90, ptr @gangway.register, ptr null }]
// + @llvm.global_ctors = appending dso_local global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 90, ptr @gangway.register, ptr null }, { i32, ptr, ptr } { i32 91, ptr @gangway.declare, ptr null }]
