#include <complex>

void set(std::complex<double> *z, std::complex<double> a) {
#pragma acc atomic write
  *z = a * a; // error-here: takes a number, a logical or a pointer
}
