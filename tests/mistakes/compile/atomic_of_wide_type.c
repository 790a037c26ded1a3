long double _Complex x;

void add(void) {
#pragma acc atomic
  x += 1; // error-here: at most 16 bytes
}
