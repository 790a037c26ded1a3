/* The parts of flang's runtime that kernels on a device may call. There is no device build of the real one. */

typedef __SIZE_TYPE__ size_t;
typedef __INT64_TYPE__ i64;
typedef _Bool bool;
void *malloc(size_t);
void free(void *);
int printf(const char *, ...);
_Noreturn void abort(void);

#define RUNTIME(name) _FortranA##name
#define WHERE const char *file, int line

/* The others use the descriptors of the first. */
#include "fortran/arrays.c"
#include "fortran/numeric.c"
#include "fortran/characters.c"
#include "fortran/output.c"
