// The expectations are written as in `operands.c`.
namespace library {
template <class T> struct complex { T parts[2]; T real() const; T imag() const; };
template <class T> struct box { T parts[2]; };
static int global[3];
// expect: variable 12 0 null
#pragma acc declare create(global)
}

struct Built { Built(); void operator&() const; static void *operator new(__SIZE_TYPE__); int x; };

template <class T> struct Holder : library::box<T> {
  T *items, one;
  Holder(T list[6]) : items(list + 2 * list[0]), one() {
    // expect: variable 0 6 null; subscript 0 6 2 1
#pragma acc update device(list)
  }
  void map(const T &value) const {
    // expect: variable 0 0 null; subscript 0 1 24 0; variable 0 6 null; subscript 0 4 2 1; variable 2 2 null
#pragma acc enter data copyin(this, items[:4], value)
  }
};

struct Statics {
  static float member;
  // expect: variable 4 4 null
#pragma acc declare create(member)
};

extern "C" {
void types(int n, const void *bytes, int (&whole)[5], double (*sized)[n]) {
  enum Local { big = 0xffffffff } local;
  library::complex<double> number;
  library::box<float> box;
  Built built, many[2];
  volatile bool flag;
  float variable[n];
  // expect: variable 4 3 null; variable 16 5 null; variable 8 0 null; variable 1 1 null; variable 20 0 null
#pragma acc update device(local, number, box, flag, whole)
  // expect: variable 0 6 null; subscript 0 9 1 1; variable 8 6 null; variable 0 0 null; subscript 0 3 4 0
#pragma acc update device(bytes[0:9], sized, ::library::global[:])
  // expect: variable 0 6 null; subscript 0 2 _ 1; subscript 0 _ 8 0
#pragma acc update device(sized[0:2][:])
  // expect: variable 4 0 @; variable 8 0 @; variable _ 0 null; variable 4 2 null
#pragma acc parallel private(built, many, variable, n)
  ;
  short list[6];
  Holder<short>(list).map(1);
}
}
