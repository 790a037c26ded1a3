// A store of part of a real's bits stores those bits, and not the value as an integer.
// ptx: low; }
#include <string.h>

#include "../expect.h"

struct __attribute__((packed, aligned(4))) Record {
  int tag;
  double value;
};

int main(void) {
  struct Record records[100];
  unsigned short low[100];
  float third = 1.f / opaque(3);
#pragma acc parallel loop copyout(records, low)
  for (int i = 0; i < 100; i++) {
    records[i].tag = i, records[i].value = i * (double)third;
    float product = i * third;
    memcpy(&low[i], &product, sizeof *low);
  }
  for (int i = 0; i < 100; i++) {
    float product = i * third;
    CHECK(records[i].value, i * (double)third);
    CHECK(memcmp(&low[i], &product, sizeof *low), 0);
  }
  return ok();
}
