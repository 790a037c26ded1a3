/* OpenMP's library as a region has it: the entry points of libomp that clang and flang call, and the user's routines.
 *
 * All of it is inlined, and stands on a few questions that the middle end answers. `canonical/libomp.rs` rewrites the calls that
 * need to know of the caller's variables. */

typedef unsigned int u32;
typedef unsigned long u64;
typedef void Pair(void *own, void *other);

#define INLINE __attribute__((always_inline))

int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_team_num(void), omp_get_num_teams(void), omp_get_level(void);
/* As the first two, for the outermost `parallel`. */
int __gangway_outer_thread(void), __gangway_outer_threads(void);
void __gangway_team_barrier(void);
u32 *__gangway_lock(u32 number);
void *malloc(u64 size);
void free(void *block), abort(void);
int printf(const char *format, ...);

/* Loops. Every schedule is dealt out in advance, as a dynamic one may be. */

enum { CHUNKED = 33, BLOCKED = 34, FIRST_ORDERED = 65, LAST_ORDERED = 72, TEAMS_CHUNKED = 91, TEAMS_BLOCKED = 92 };
enum { MODIFIERS = 3 << 29 };

typedef struct { u64 next, trips, chunk, stride, first, step; } Dealer;

/* The stock compilers count each loop up from its lower bound by a positive step. */
#define LOOPS(suffix, Index, Signed)                                                                                     \
  INLINE void __kmpc_for_static_init_##suffix(void *site, int id, int schedule, int *is_last, Index *lower, Index *upper, \
                                              Signed *stride, Signed step, Signed asked) {                               \
    schedule &= ~MODIFIERS;                                                                                              \
    int is_teams = schedule == TEAMS_CHUNKED || schedule == TEAMS_BLOCKED;                                               \
    u64 own = is_teams ? omp_get_team_num() : omp_get_thread_num();                                                      \
    u64 all = is_teams ? omp_get_num_teams() : omp_get_num_threads();                                                    \
    u64 trips = (Index)(*upper + 1) == *lower || *upper < *lower ? 0 : (u64)(*upper - *lower) / step + 1;                \
    if (schedule == BLOCKED || schedule == TEAMS_BLOCKED) {                                                              \
      u64 share = trips / all, extra = trips % all, first = own * share + (own < extra ? own : extra);                   \
      share += own < extra;                                                                                              \
      *is_last = share && first + share == trips;                                                                        \
      *stride = trips;                                                                                                   \
      *lower += first * step;                                                                                            \
      *upper = *lower + share * step - step;                                                                             \
      if (!trips) *lower = 1, *upper = 0;                                                                                \
    } else {                                                                                                             \
      u64 chunk = asked < 1 ? 1 : (u64)asked > trips && asked > 1 ? trips + !trips : asked;                              \
      *is_last = trips && (trips - 1) / chunk % all == own;                                                              \
      *stride = all * chunk * step;                                                                                      \
      *lower += own * chunk * step;                                                                                      \
      *upper = *lower + chunk * step - step;                                                                             \
    }                                                                                                                    \
  }                                                                                                                      \
  /* The first thread takes all of an ordered loop. */                                                                   \
  INLINE void __kmpc_dispatch_init_##suffix(Dealer *dealer, int id, int schedule, Index lower, Index upper, Signed step, \
                                            Signed asked) {                                                              \
    schedule &= ~MODIFIERS;                                                                                              \
    u64 trips = upper < lower ? 0 : (u64)(upper - lower) / step + 1, all = omp_get_num_threads();                        \
    u64 chunk = schedule >= FIRST_ORDERED && schedule <= LAST_ORDERED ? trips                                            \
                : schedule == BLOCKED                                 ? (trips + all - 1) / all                          \
                                                                      : (asked < 1 ? 1 : asked);                         \
    dealer->next = omp_get_thread_num() * chunk, dealer->stride = all * chunk;                                           \
    dealer->trips = trips, dealer->chunk = chunk, dealer->first = lower, dealer->step = step;                            \
  }                                                                                                                      \
  INLINE int __kmpc_dispatch_next_##suffix(Dealer *dealer, int id, int *is_last, Index *lower, Index *upper,             \
                                           Signed *step) {                                                               \
    if (dealer->next >= dealer->trips) return 0;                                                                         \
    u64 left = dealer->trips - dealer->next, count = left < dealer->chunk ? left : dealer->chunk;                        \
    *is_last = count == left;                                                                                            \
    *lower = dealer->first + dealer->next * dealer->step;                                                                \
    *upper = *lower + (count - 1) * dealer->step;                                                                        \
    *step = dealer->step;                                                                                                \
    dealer->next += dealer->stride;                                                                                      \
    return 1;                                                                                                            \
  }

LOOPS(4, int, int) LOOPS(4u, u32, int) LOOPS(8, long, long) LOOPS(8u, u64, long)

/* Who runs a block. */

INLINE void __kmpc_barrier(void *site, int id) { __gangway_team_barrier(); }
INLINE int __kmpc_cancel_barrier(void *site, int id) { return __gangway_team_barrier(), 0; }
INLINE int __kmpc_single(void *site, int id) { return omp_get_thread_num() == 0; }
INLINE int __kmpc_master(void *site, int id) { return omp_get_thread_num() == 0; }
INLINE int __kmpc_masked(void *site, int id, int filter) { return omp_get_thread_num() == filter; }

/* Locks. One takes only the top bit of its word, since libomp may have set the rest for the host. */

enum { HELD = 1u << 31 };

INLINE int omp_test_lock(u32 *word) {
  if (__atomic_fetch_or(word, HELD, __ATOMIC_RELAXED) & HELD) return 0;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return 1;
}

INLINE void omp_set_lock(u32 *word) {
  while (!omp_test_lock(word))
    while (__atomic_load_n(word, __ATOMIC_RELAXED) & HELD) {}
}

INLINE void omp_unset_lock(u32 *word) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_fetch_and(word, ~HELD, __ATOMIC_RELAXED);
}

INLINE void omp_init_lock(u32 *word) { *word = 0; }
INLINE void omp_init_lock_with_hint(u32 *word, int hint) { *word = 0; }
INLINE void omp_destroy_lock(u32 *word) {}

INLINE void __gangway_critical(u32 number) { omp_set_lock(__gangway_lock(number)); }
INLINE void __gangway_end_critical(u32 number) { omp_unset_lock(__gangway_lock(number)); }

/* Reductions and `copyprivate`. No thread can reach another's locals, so `pack` copies them to one of the team's `slots`, and
 * `join` takes them from there. */

enum { SLOTS = 32 };

/* Returns whether this is the thread that has the team's total. */
INLINE int __gangway_join_threads(void *own, char *slots, u64 size, Pair *pack, Pair *join) {
  u32 me = omp_get_thread_num(), left = omp_get_num_threads();
#pragma clang loop unroll(disable)
  while (left > 1) {
    u32 givers = left / 2 < SLOTS ? left / 2 : SLOTS;
    left -= givers;
    if (me - left < givers) pack(own, slots + (me - left) * size);
    __gangway_team_barrier();
    if (me < givers) join(own, slots + me * size);
    __gangway_team_barrier();
  }
  return me == 0;
}

/* For variables that can't be copied: each thread joins its own to the originals in turn, and then unsets the lock. */
INLINE int __gangway_take_turn(u32 *lock) {
  __gangway_team_barrier();
  if (omp_get_thread_num() == 0) *lock = 0;
  __gangway_team_barrier();
  omp_set_lock(lock);
  return 1;
}

INLINE void __gangway_copy_to_threads(void *own, char *slot, int is_source, Pair *pack, Pair *unpack) {
  if (is_source) pack(own, slot);
  __gangway_team_barrier();
  if (!is_source) unpack(own, slot);
  __gangway_team_barrier();
}

/* Tasks run at once, so they reduce straight into the variable. */

INLINE void *__kmpc_task_reduction_get_th_data(int id, void *group, void *variable) { return variable; }

INLINE void __kmpc_error(void *site, int severity, const char *message) {
  enum { FATAL = 2 };
  printf("OpenMP %s: %s\n", severity == FATAL ? "error" : "warning", message ? message : "an error directive was reached");
  if (severity == FATAL) abort();
}

/* Questions. */

INLINE int omp_in_parallel(void) { return __gangway_outer_threads() > 1; }
INLINE int omp_get_active_level(void) { return omp_in_parallel(); }
INLINE int omp_get_max_active_levels(void) { return 1; }
INLINE int omp_get_supported_active_levels(void) { return 1; }
INLINE int omp_get_nested(void) { return 0; }
INLINE int omp_get_dynamic(void) { return 0; }
INLINE int omp_get_cancellation(void) { return 0; }
INLINE int omp_get_max_task_priority(void) { return 0; }
INLINE void omp_set_dynamic(int is_dynamic) {}
INLINE void omp_set_nested(int is_nested) {}
INLINE void omp_set_max_active_levels(int levels) {}

INLINE int omp_get_ancestor_thread_num(int level) {
  return level < 0 || level > omp_get_level() ? -1 : level == 1 ? __gangway_outer_thread() : 0;
}

INLINE int omp_get_team_size(int level) {
  return level < 0 || level > omp_get_level() ? -1 : level == 1 ? __gangway_outer_threads() : 1;
}

/* Memory. Every allocator uses the heap. One that a region makes is the alignment that it asks for, times two, plus one. */

typedef struct { int key; u64 value; } Trait;
enum { ALIGNMENT_TRAIT = 2, LEAST_ALIGNMENT = 16, PREDEFINED = 32 };

INLINE u64 omp_init_allocator(u64 space, int count, const Trait *traits) {
  u64 alignment = LEAST_ALIGNMENT;
  for (int each = 0; each < count; each++)
    if (traits[each].key == ALIGNMENT_TRAIT && traits[each].value > alignment) alignment = traits[each].value;
  return 2 * alignment + 1;
}

INLINE void omp_destroy_allocator(u64 allocator) {}

/* The word before the block has what `malloc` gave. */
INLINE void *omp_aligned_alloc(u64 alignment, u64 size, u64 allocator) {
  u64 least = allocator > PREDEFINED && allocator % 2 ? allocator / 2 : LEAST_ALIGNMENT;
  alignment = alignment > least ? alignment : least;
  char *block = size ? malloc(size + alignment) : 0;
  if (!block) return 0;
  char **start = (char **)(block + alignment - (u64)block % alignment);
  start[-1] = block;
  return start;
}

INLINE void *omp_aligned_calloc(u64 alignment, u64 count, u64 size, u64 allocator) {
  void *block = omp_aligned_alloc(alignment, count * size, allocator);
  return block ? __builtin_memset(block, 0, count * size) : 0;
}

INLINE void *omp_alloc(u64 size, u64 allocator) { return omp_aligned_alloc(1, size, allocator); }
INLINE void *omp_calloc(u64 count, u64 size, u64 allocator) { return omp_aligned_calloc(1, count, size, allocator); }

INLINE void omp_free(char **block, u64 allocator) {
  if (block) free(block[-1]);
}
