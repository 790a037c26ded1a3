/* The parts of flang's runtime that kernels on a device may call. There is no device build of the real one.
 *
 * Nothing here is recursive, since a GPU's stacks are sized without it. */

typedef __SIZE_TYPE__ size_t;
typedef __INT64_TYPE__ i64;
typedef __UINT64_TYPE__ u64;
typedef _Bool bool;
void *malloc(size_t);
void free(void *);
int printf(const char *, ...);
_Noreturn void abort(void);

/* Whether an address is in memory that the host never sees: a kernel's locals, or the device's heap. */
bool __gangway_is_own(const void *address);
/* The first of `count` numbers in a row that no other call gets. */
u64 __gangway_draw(u64 count);
u64 __gangway_nanoseconds(void);

#define RUNTIME(name) _FortranA##name
#define WHERE const char *file, int line
#define HERE file, line
/* For what its arguments mostly fold away, and for what is too large to repeat. */
#define FOLDED inline __attribute__((always_inline))
#define APART __attribute__((noinline))

/* Each uses only those before it. */
#include "fortran/descriptors.c"
#include "fortran/types.c"
#include "fortran/assignment.c"
#include "fortran/allocation.c"
#include "fortran/temporaries.c"
#include "fortran/inquiries.c"
#include "fortran/arrays.c"
#include "fortran/numeric.c"
#include "kinds.c"
#include "fortran/characters.c"
#include "fortran/reductions.c"
#include "fortran/reduce.c"
#include "fortran/line.c"
#include "fortran/editing.c"
#include "fortran/formats.c"
#include "fortran/output.c"
