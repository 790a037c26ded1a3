/* `print *` and `stop`. A line is gathered and printed whole, so that threads don't break into each other's. */

/* The compiler gives each function that prints one of these on its stack. The heap would not last for all of a GPU's threads. */
typedef struct { size_t used; char text[504]; } Line;

static void flush(Line *line, const char *end) {
  line->text[line->used] = 0, line->used = 0;
  printf("%s%s", line->text, end);
}

static bool put(Line *line, const char *text, size_t length) {
  for (size_t at = 0; at < length; at++) {
    if (line->used == sizeof line->text - 1) flush(line, "");
    line->text[line->used++] = text[at];
  }
  return 1;
}

static bool put_digits(Line *line, unsigned long value, int least) {
  char digits[20];
  int first = sizeof digits;
  do digits[--first] = '0' + value % 10; while ((value /= 10) || (int)sizeof digits - first < least);
  return put(line, digits + first, sizeof digits - first);
}

/* To a digit fewer than the type holds, as the scaling here isn't exact. */
static bool put_real(Line *line, double x, int digits) {
  if (x != x) return put(line, "NaN", 3);
  if (__builtin_signbit(x)) put(line, "-", 1), x = -x;
  if (__builtin_isinf(x)) return put(line, "Inf", 3);
  int power = x == 0 ? 0 : __builtin_floor(__builtin_log10(x)), shift = digits - 1 - power;
  unsigned long all = __builtin_round(x * __builtin_pow(10, shift / 2) * __builtin_pow(10, shift - shift / 2)), unit = 1;
  bool plain = power >= -1 && power < digits;
  int decimals = plain ? shift : digits - 1;
  for (; decimals > 0 && all % 10 == 0; decimals--) all /= 10;
  for (int d = 0; d < decimals; d++) unit *= 10;
  put_digits(line, all / unit, 1), put(line, ".", 1);
  if (decimals) put_digits(line, all % unit, decimals);
  return plain || (put(line, power < 0 ? "E-" : "E+", 2), put_digits(line, power < 0 ? -power : power, 2));
}

static bool put_complex(Line *line, double re, double im, int digits) {
  return put(line, " (", 2), put_real(line, re, digits), put(line, ",", 1), put_real(line, im, digits), put(line, ")", 1);
}

Line *RUNTIME(ioBeginExternalListOutput)(int unit, WHERE) {
  enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };
  if (unit != ERROR_UNIT && unit != OUTPUT_UNIT) fail("a kernel can write only to standard output", file, line);
  return 0;
}

int RUNTIME(ioEndIoStatement)(Line *line) { return flush(line, "\n"), 0; }

bool RUNTIME(ioOutputInteger64)(Line *line, i64 x) { return put(line, " -", 1 + (x < 0)), put_digits(line, x < 0 ? -(unsigned long)x : x, 1); }
bool RUNTIME(ioOutputInteger32)(Line *line, int x) { return RUNTIME(ioOutputInteger64)(line, x); }
bool RUNTIME(ioOutputInteger16)(Line *line, short x) { return RUNTIME(ioOutputInteger64)(line, x); }
bool RUNTIME(ioOutputInteger8)(Line *line, signed char x) { return RUNTIME(ioOutputInteger64)(line, x); }
bool RUNTIME(ioOutputReal32)(Line *line, float x) { return put(line, " ", 1), put_real(line, x, 7); }
bool RUNTIME(ioOutputReal64)(Line *line, double x) { return put(line, " ", 1), put_real(line, x, 15); }
bool RUNTIME(ioOutputComplex32)(Line *line, float re, float im) { return put_complex(line, re, im, 7); }
bool RUNTIME(ioOutputComplex64)(Line *line, double re, double im) { return put_complex(line, re, im, 15); }
bool RUNTIME(ioOutputLogical)(Line *line, bool x) { return put(line, x ? " T" : " F", 2); }
bool RUNTIME(ioOutputAscii)(Line *line, const char *text, size_t length) { return put(line, " ", 1), put(line, text, length); }

bool RUNTIME(ioOutputDescriptor)(Line *line, const Descriptor *array) {
  for (i64 i = 0, all = count(array); i < all; i++) {
    const void *at = element(array, i);
    const float *floats = at;
    const double *doubles = at;
    switch (array->type) {
    case INT8: RUNTIME(ioOutputInteger8)(line, *(const signed char *)at); break;
    case INT16: RUNTIME(ioOutputInteger16)(line, *(const short *)at); break;
    case INT32: RUNTIME(ioOutputInteger32)(line, *(const int *)at); break;
    case INT64: RUNTIME(ioOutputInteger64)(line, *(const i64 *)at); break;
    case REAL4: RUNTIME(ioOutputReal32)(line, floats[0]); break;
    case REAL8: RUNTIME(ioOutputReal64)(line, doubles[0]); break;
    case COMPLEX4: RUNTIME(ioOutputComplex32)(line, floats[0], floats[1]); break;
    case COMPLEX8: RUNTIME(ioOutputComplex64)(line, doubles[0], doubles[1]); break;
    case CHARACTER: RUNTIME(ioOutputAscii)(line, at, array->length); break;
    case LOGICAL1: case LOGICAL2 ... LOGICAL8: RUNTIME(ioOutputLogical)(line, truth(array, i)); break;
    default: fail("a kernel can't print a value of this type", 0, 0);
    }
  }
  return 1;
}

/* A device can end the program only as a fault, whatever the code. */
_Noreturn void RUNTIME(StopStatement)(int code, bool error, bool quiet) {
  printf("Fortran %sSTOP in a kernel: code %d\n", error ? "ERROR " : "", code);
  abort();
}

_Noreturn void RUNTIME(StopStatementText)(const char *text, size_t length, bool error, bool quiet) {
  Line line;
  line.used = 0;
  put(&line, "Fortran STOP in a kernel: ", 26), put(&line, text, length), flush(&line, "\n");
  abort();
}

_Noreturn void RUNTIME(ReportFatalUserError)(const char *message, WHERE) { fail(message, file, line); }

_Noreturn void RUNTIME(Abort)(void) { abort(); }
