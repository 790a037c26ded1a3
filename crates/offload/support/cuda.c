/* The procedures of the modules `cudadevice`, `cooperative_groups` and `curand_device`, which `gangway-modules` declares.
 *
 * The passes answer the calls that are left: see `base/cuda.rs`. `warps.c` has the rest for a CPU, and `nvptx.c` for a GPU. */

typedef unsigned int u32;
typedef unsigned long u64;
typedef int i4;
typedef long i8;
typedef float r4;
typedef double r8;
#define INLINE __attribute__((always_inline))
#define NAME(name, type) __gangway_cuf_##name##_##type
#define RELAXED __ATOMIC_RELAXED

enum { WARP = 32 };
enum { SHUFFLE, BALLOT, ACTIVE, SYNC };
enum { STARTS, WAITS, GOES_ON };

typedef struct { u32 blocks[3], threads[3]; } Grid;
const Grid *__gangway_cuda_grid(void);
u32 __gangway_outer_thread(void), __gangway_ask_gang(void), __gangway_cuda_site(void), *__gangway_lock(u32 number);
void __gangway_team_barrier(void), __gangway_cuda_progress(u32 thread, u32 step);
/* A GPU reads the number from its registers, and ignores the one that has been computed. */
__attribute__((const)) u32 __gangway_cuda_register(u32 which, u32 computed);
/* `site` is zero if the threads of `mask` must come. Otherwise those meet that happen to be at that place together. */
u32 __gangway_cuda_meet(u32 kind, u32 mask, u32 word, u32 source, u32 site, u32 thread, u32 threads);
/* A barrier that counts the threads whose `holds` is one. */
u32 __gangway_cuda_tally(u32 holds, u32 thread);

static INLINE u32 part(u32 number, const u32 *sizes, u32 which) {
  return which == 0 ? number % sizes[0] : which == 1 ? number / sizes[0] % sizes[1] : number / sizes[0] / sizes[1];
}

/* `threadIdx`, `blockIdx`, `blockDim` and `gridDim` have three each. The indices start from zero here. */
static INLINE u32 shape(u32 which) {
  const Grid *grid = __gangway_cuda_grid();
  u32 computed = which < 3   ? part(__gangway_outer_thread(), grid->threads, which)
                 : which < 6 ? part(__gangway_ask_gang(), grid->blocks, which - 3)
                 : which < 9 ? grid->threads[which - 6]
                             : grid->blocks[which - 9];
  return __gangway_cuda_register(which, computed);
}

INLINE i4 NAME(gangway_index, i4)(i4 which) { return shape(which) + (which < 6); }

static INLINE u32 flat(u32 indices, u32 sizes) { return (shape(indices + 2) * shape(sizes + 1) + shape(indices + 1)) * shape(sizes) + shape(indices); }
static INLINE u32 volume(u32 sizes) { return shape(sizes) * shape(sizes + 1) * shape(sizes + 2); }
static INLINE u32 lane(void) { return __gangway_cuda_register(12, __gangway_outer_thread() % WARP); }

/* Barriers */

static INLINE void barrier(void) {
  __gangway_cuda_progress(__gangway_outer_thread(), WAITS);
  __gangway_team_barrier();
  __gangway_cuda_progress(__gangway_outer_thread(), GOES_ON);
}

static INLINE u32 tally(i4 holds) {
  __gangway_cuda_progress(__gangway_outer_thread(), WAITS);
  u32 count = __gangway_cuda_tally(holds != 0, __gangway_outer_thread());
  __gangway_cuda_progress(__gangway_outer_thread(), GOES_ON);
  return count;
}

static INLINE void fence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
INLINE void NAME(syncthreads, i4)(void) { barrier(); }
INLINE void NAME(threadfence, i4)(void) { fence(); }
INLINE i4 NAME(syncthreads_count, i4)(i4 holds) { return tally(holds); }
INLINE i4 NAME(syncthreads_or, i4)(i4 holds) { return tally(holds) != 0; }
INLINE i4 NAME(syncthreads_and, i4)(i4 holds) { return tally(!holds) == 0; }

/* Warps */

static INLINE u32 meet(u32 kind, u32 mask, u32 word, u32 source) { return __gangway_cuda_meet(kind, mask, word, source, 0, __gangway_outer_thread(), volume(6)); }
static INLINE u32 active(void) { return __gangway_cuda_meet(ACTIVE, ~0u, 1, 0, __gangway_cuda_site(), __gangway_outer_thread(), volume(6)); }

INLINE i4 NAME(activemask, i4)(void) { return active(); }
INLINE void NAME(syncwarp, i4)(i4 mask) { meet(SYNC, mask, 0, 0); }
INLINE i4 NAME(ballot_sync, i4)(i4 mask, i4 holds) { return meet(BALLOT, mask, holds != 0, 0); }
INLINE i4 NAME(any_sync, i4)(i4 mask, i4 holds) { return meet(BALLOT, mask, holds != 0, 0) != 0; }
INLINE i4 NAME(all_sync, i4)(i4 mask, i4 holds) { return meet(BALLOT, mask, holds == 0, 0) == 0; }
INLINE i4 NAME(ballot, i4)(i4 holds) { return meet(BALLOT, active(), holds != 0, 0); }
INLINE i4 NAME(anythread, i4)(i4 holds) { return meet(BALLOT, active(), holds != 0, 0) != 0; }
INLINE i4 NAME(allthreads, i4)(i4 holds) { return meet(BALLOT, active(), holds == 0, 0) == 0; }

/* A thread whose source is not in its group of `width` lanes keeps its own value. Only `__shfl` counts lanes from one. */
static INLINE u32 from_lane(u32 source, u32 width) { return (lane() & -width) | ((source - 1) & (width - 1)); }
static INLINE u32 from_up(u32 distance, u32 width) { return (lane() & (width - 1)) >= distance ? lane() - distance : lane(); }
static INLINE u32 from_down(u32 distance, u32 width) { return (lane() & (width - 1)) + distance < width ? lane() + distance : lane(); }
static INLINE u32 from_xor(u32 bits, u32 width) { return (lane() ^ bits) <= (lane() | (width - 1)) ? lane() ^ bits : lane(); }

#define SHUFFLE_FROM(name, from, type)                                                                                                      \
  INLINE type NAME(name##_sync_within, type)(i4 mask, type value, i4 other, i4 width) {                                                     \
    union { type value; u32 words[2]; } both = {value};                                                                                     \
    both.words[0] = meet(SHUFFLE, mask, both.words[0], from(other, width));                                                                 \
    if (sizeof value == 8) both.words[1] = meet(SHUFFLE, mask, both.words[1], from(other, width));                                          \
    return both.value;                                                                                                                      \
  }                                                                                                                                         \
  INLINE type NAME(name##_sync, type)(i4 mask, type value, i4 other) { return NAME(name##_sync_within, type)(mask, value, other, WARP); }   \
  INLINE type NAME(name##_within, type)(type value, i4 other, i4 width) { return NAME(name##_sync_within, type)(-1, value, other, width); } \
  INLINE type NAME(name, type)(type value, i4 other) { return NAME(name##_sync_within, type)(-1, value, other, WARP); }

/* Atomic operations, and loads and stores that choose their caches */

#define FETCH(name, operation, type) INLINE type NAME(name, type)(type *at, type value) { return __atomic_fetch_##operation(at, value, RELAXED); }

#define FOR_EVERY(type)                                                                                                                               \
  SHUFFLE_FROM(__shfl, from_lane, type) SHUFFLE_FROM(__shfl_up, from_up, type)                                                                        \
  SHUFFLE_FROM(__shfl_down, from_down, type) SHUFFLE_FROM(__shfl_xor, from_xor, type)                                                                 \
  FETCH(atomicadd, add, type) FETCH(atomicmax, max, type) FETCH(atomicmin, min, type)                                                                 \
  INLINE type NAME(atomicsub, type)(type *at, type value) { return __atomic_fetch_add(at, -value, RELAXED); }                                         \
  INLINE type NAME(atomicexch, type)(type *at, type value) { return __atomic_exchange(at, &value, &value, RELAXED), value; }                          \
  INLINE type NAME(atomiccas, type)(type *at, type old, type value) { return __atomic_compare_exchange(at, &old, &value, 0, RELAXED, RELAXED), old; } \
  INLINE type NAME(__ldca, type)(const type *at) { return *at; }                                                                                      \
  INLINE type NAME(__ldcv, type)(const volatile type *at) { return *at; }                                                                             \
  INLINE void NAME(__stwb, type)(type *at, type value) { *at = value; }                                                                               \
  INLINE void NAME(__stwt, type)(volatile type *at, type value) { *at = value; }                                                                      \
  INLINE void NAME(pipelinememcpyasync, type)(type *to, const type *from) { *to = *from; }

#define FOR_INTEGERS(type) FETCH(atomicand, and, type) FETCH(atomicor, or, type) FETCH(atomicxor, xor, type)

FOR_EVERY(i4) FOR_EVERY(i8) FOR_EVERY(r4) FOR_EVERY(r8) FOR_INTEGERS(i4) FOR_INTEGERS(i8)

#define WRAPPING(name, next)                                                     \
  INLINE u32 NAME(name, i4)(u32 *at, u32 most) {                                 \
    u32 old = __atomic_load_n(at, RELAXED);                                      \
    while (!__atomic_compare_exchange_n(at, &old, next, 0, RELAXED, RELAXED)) {} \
    return old;                                                                  \
  }

WRAPPING(atomicinc, old >= most ? 0 : old + 1)
WRAPPING(atomicdec, old == 0 || old > most ? most : old - 1)

/* Those copies are done at once. */
INLINE void NAME(pipelinecommit, i4)(void) {}
INLINE void NAME(pipelinewaitprior, i4)(i4 count) {}

/* Groups */

typedef struct { i4 size, rank; } Group;
INLINE Group NAME(this_thread_block, i4)(void) { return (Group){volume(6), flat(0, 6) + 1}; }
INLINE Group NAME(this_grid, i4)(void) { return (Group){volume(9) * volume(6), flat(3, 9) * volume(6) + flat(0, 6) + 1}; }
INLINE Group NAME(this_warp, i4)(void) { return (Group){WARP, lane() + 1}; }
INLINE void NAME(sync_block, i4)(const Group *group) { barrier(); }
INLINE void NAME(sync_warp, i4)(const Group *group) { meet(SYNC, ~0u, 0, 0); }

/* One thread of each block counts its arrival and then its leaving. The last to leave clears both counts, as a lock must be. */
INLINE void NAME(sync_grid, i4)(const Group *group) {
  u32 *arrived = __gangway_lock(10), *left = __gangway_lock(11);
  barrier();
  if (flat(0, 6) == 0) {
    fence();
    __atomic_fetch_add(arrived, 1, RELAXED);
    while (__atomic_load_n(arrived, RELAXED) < volume(9)) {}
    fence();
    if (__atomic_fetch_add(left, 1, RELAXED) + 1 == volume(9)) __atomic_store_n(arrived, 0, RELAXED), fence(), __atomic_store_n(left, 0, RELAXED);
    while (__atomic_load_n(left, RELAXED) != 0) {}
    fence();
  }
  barrier();
}

/* Numbers */

INLINE i4 NAME(__popc, i4)(u32 x) { return __builtin_popcount(x); }
INLINE i4 NAME(__popc, i8)(u64 x) { return __builtin_popcountl(x); }
INLINE i4 NAME(__clz, i4)(u32 x) { return __builtin_clzg(x, 32); }
INLINE i4 NAME(__clz, i8)(u64 x) { return __builtin_clzg(x, 64); }
INLINE i4 NAME(__ffs, i4)(u32 x) { return __builtin_ctzg(x, -1) + 1; }
INLINE i4 NAME(__ffs, i8)(u64 x) { return __builtin_ctzg(x, -1) + 1; }
INLINE i4 NAME(__brev, i4)(u32 x) { return __builtin_bitreverse32(x); }
INLINE i8 NAME(__brev, i8)(u64 x) { return __builtin_bitreverse64(x); }
INLINE i4 NAME(__mulhi, i4)(i4 x, i4 y) { return (i8)x * y >> 32; }
INLINE i4 NAME(__umulhi, i4)(u32 x, u32 y) { return (u64)x * y >> 32; }
INLINE r4 NAME(__fdividef, r4)(r4 x, r4 y) { return x / y; }
INLINE r4 NAME(__powf, r4)(r4 x, r4 y) { return __builtin_powf(x, y); }
INLINE r4 NAME(__expf, r4)(r4 x) { return __builtin_expf(x); }
INLINE r4 NAME(__logf, r4)(r4 x) { return __builtin_logf(x); }
INLINE r4 NAME(__sinf, r4)(r4 x) { return __builtin_sinf(x); }
INLINE r4 NAME(__cosf, r4)(r4 x) { return __builtin_cosf(x); }
INLINE r4 NAME(rsqrt, r4)(r4 x) { return 1 / __builtin_sqrtf(x); }
INLINE r8 NAME(rsqrt, r8)(r8 x) { return 1 / __builtin_sqrt(x); }
INLINE void NAME(sincos, r4)(r4 x, r4 *sine, r4 *cosine) { *sine = __builtin_sinf(x), *cosine = __builtin_cosf(x); }
INLINE void NAME(sincos, r8)(r8 x, r8 *sine, r8 *cosine) { *sine = __builtin_sin(x), *cosine = __builtin_cos(x); }

#include "cuda/random.c"
