// A vector that is filled lane by lane no longer depends on what it held.
// only: x
struct Pair { float x, y; };
static Pair make(float x) { Pair pair; pair.x = x, pair.y = -x; return pair; }
void f(int n, Pair *a) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] = make(i);
}

// The pass changes:
// -   %pair..i.sroa.0.0.vec.insert = insertelement <2 x float> zeroinitializer, float %conv, i32 0
// +   %pair..i.sroa.0.0.vec.insert = insertelement <2 x float> poison, float %conv, i32 0
