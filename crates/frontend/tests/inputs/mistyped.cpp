struct Vector { int &operator[](int); int bits : 2; };
struct NoDefault { NoDefault(int); };

template <class T> void generic(T values) {
#pragma acc enter data copyin(values[0:3])
}

void clauses(Vector vector, int speed, float **rows, NoDefault object) {
#pragma acc update device(sped[0:count], vector.size)
#pragma acc update device(rows[0:2][1:])
#pragma acc update device(vector.bits)
#pragma acc wait(rows)
#pragma acc parallel private(object)
  generic(vector);
}
