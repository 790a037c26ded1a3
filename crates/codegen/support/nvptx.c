/* The kernel primitives, and output, on an NVIDIA GPU. A gang is a block, lanes are threads in x, workers in y. */

typedef unsigned int u32;
#define INLINE __attribute__((always_inline))
#define NVVM(name) __asm__("llvm.nvvm." name)

enum { GANG, WORKER };
enum { WARP = 32 };

u32 block_index(void) NVVM("read.ptx.sreg.ctaid.x"), block_count(void) NVVM("read.ptx.sreg.nctaid.x");
u32 x_index(void) NVVM("read.ptx.sreg.tid.x"), x_count(void) NVVM("read.ptx.sreg.ntid.x");
u32 y_index(void) NVVM("read.ptx.sreg.tid.y"), y_count(void) NVVM("read.ptx.sreg.ntid.y");
void sync_block(u32 barrier) NVVM("barrier.cta.sync.all");
void sync_some(u32 barrier, u32 threads) NVVM("barrier.cta.sync.count");
void fence_in_block(void) NVVM("membar.cta");
void sync_warp(u32 mask) NVVM("bar.warp.sync");
u32 shuffle(u32 mask, u32 word, u32 source, u32 segment) NVVM("shfl.sync.idx.i32");

extern __attribute__((address_space(3), aligned(16))) char __gangway_shared[];

INLINE u32 __gangway_gang(void) { return block_index(); }
INLINE u32 __gangway_gangs(void) { return block_count(); }
INLINE u32 __gangway_worker(void) { return y_index(); }
INLINE u32 __gangway_workers(void) { return y_count(); }
INLINE u32 __gangway_lane(void) { return x_index(); }
INLINE u32 __gangway_lanes(void) { return x_count(); }
INLINE void *__gangway_storage(void) { return (void *)__gangway_shared; }

/* LLVM would drop the ordering from an atomic operation of its own. */
INLINE u32 __gangway_ticket(u32 *counter) {
  u32 old;
  __asm__ volatile("atom.acq_rel.gpu.add.u32 %0, [%1], 1;" : "=r"(old) : "l"(counter) : "memory");
  return old;
}

/* The aligned run of `width` threads that this one is in. */
static INLINE u32 mask_of(u32 width) {
  u32 first = (y_index() * x_count() + x_index()) % WARP & -width;
  return width == WARP ? ~0u : ((1u << width) - 1) << first;
}

INLINE u32 __gangway_shuffle(u32 word, u32 source, u32 width) {
  return shuffle(mask_of(width), word, source % WARP, (WARP - width) << 8 | (WARP - 1));
}

INLINE void __gangway_barrier(u32 group) {
  if (group == GANG) sync_block(0);
  else if (x_count() <= WARP) sync_warp(mask_of(x_count()));
  else sync_some(1 + y_index(), x_count());
}

/* The hardware's barriers count whole warps, and fault if one warp's threads come to different ones. So where the last warp is
 * only partly in use, a thread of each warp counts its arrival in gang storage, and waits for the count to start a new round. */
static INLINE u32 *arrivals(void) { return __gangway_storage(); }

INLINE void __gangway_part(u32 threads) {
  if (threads <= WARP || threads % WARP == 0) return;
  if (x_index() == 0) *arrivals() = 0;
  sync_block(0);
}

INLINE void __gangway_part_barrier(u32 threads) {
  if (threads % WARP == 0) return sync_some(1, threads);
  u32 warps = threads / WARP + 1, mask = x_index() < (threads & -WARP) ? ~0u : (1u << threads % WARP) - 1;
  sync_warp(mask);
  if (warps == 1) return;
  if (x_index() % WARP == 0) {
    fence_in_block();
    u32 round = __atomic_fetch_add(arrivals(), 1, __ATOMIC_RELAXED);
    /* Two rounds share the range, so that the count never overflows. */
    if (round == 2 * warps - 1) fence_in_block(), __atomic_store_n(arrivals(), 0, __ATOMIC_RELAXED);
    while ((__atomic_load_n(arrivals(), __ATOMIC_RELAXED) < warps) == (round < warps)) {}
    fence_in_block();
  }
  sync_warp(mask);
}

INLINE void __gangway_rejoin(void) { sync_block(0); }

/* For a gang in which a worker that is wider than a warp is the only one. Named barriers would limit occupancy. */
INLINE void __gangway_unnamed_barrier(u32 group) {
  if (group == GANG || x_count() > WARP) sync_block(0);
  else sync_warp(mask_of(x_count()));
}

/* For the kernels of CUDA Fortran: see `cuda.c`. Their blocks and grids have three dimensions. */
u32 z_index(void) NVVM("read.ptx.sreg.tid.z"), z_count(void) NVVM("read.ptx.sreg.ntid.z"), lane_in_warp(void) NVVM("read.ptx.sreg.laneid");
u32 block_y(void) NVVM("read.ptx.sreg.ctaid.y"), blocks_y(void) NVVM("read.ptx.sreg.nctaid.y");
u32 block_z(void) NVVM("read.ptx.sreg.ctaid.z"), blocks_z(void) NVVM("read.ptx.sreg.nctaid.z");
u32 ballot(u32 mask, _Bool holds) NVVM("vote.ballot.sync"), active_mask(void) NVVM("activemask");
void sync_block_together(u32 barrier) NVVM("barrier.cta.sync.aligned.all");

INLINE u32 __gangway_cuda_register(u32 which, u32 computed) {
  u32 all[] = {x_index(), y_index(), z_index(),     block_index(), block_y(),  block_z(),     x_count(),
               y_count(), z_count(), block_count(), blocks_y(),    blocks_z(), lane_in_warp()};
  return all[which];
}

INLINE u32 __gangway_cuda_meet(u32 kind, u32 mask, u32 word, u32 source, u32 site, u32 thread, u32 threads) {
  enum { SHUFFLE, BALLOT, ACTIVE };
  return kind == SHUFFLE ? shuffle(mask, word, source, WARP - 1) : kind == BALLOT ? ballot(mask, word) : kind == ACTIVE ? active_mask() : (sync_warp(mask), 0);
}

INLINE u32 __gangway_cuda_tally(u32 holds, u32 thread) {
  u32 count;
  __asm__ volatile("%{ .reg .pred holds; setp.ne.u32 holds, %1, 0; bar.red.popc.u32 %0, 0, holds; %}" : "=r"(count) : "r"(holds) : "memory");
  return count;
}

INLINE u32 __gangway_gang_in_grid(void) { return (block_z() * blocks_y() + block_y()) * block_count() + block_index(); }
INLINE u32 __gangway_gangs_in_grid(void) { return block_count() * blocks_y() * blocks_z(); }
INLINE u32 __gangway_worker_in_grid(void) { return 0; }
INLINE u32 __gangway_workers_in_grid(void) { return 1; }
INLINE u32 __gangway_lane_in_grid(void) { return (z_index() * y_count() + y_index()) * x_count() + x_index(); }
INLINE u32 __gangway_lanes_in_grid(void) { return x_count() * y_count() * z_count(); }
INLINE void __gangway_barrier_in_grid(u32 group) { sync_block_together(0); }

/* A line that starts with `//@` is in force only for the architectures that it names: see `nvptx/architectures.rs`. */
INLINE u32 __gangway_has_matrices(void) {
  u32 has;
  __asm__("mov.u32 %0, 0;\n\t//@80 mov.u32 %0, 1;" : "=r"(has));
  return has;
}

INLINE void __gangway_multiply(double *upper, double *lower, double upper_factor, double lower_factor, double column_factor) {
  __asm__ volatile("//@80-89 mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 %{%0, %1%}, %{%4%}, %{%6%}, %{%0, %1%};\n\t"
                   "//@80-89 mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 %{%2, %3%}, %{%5%}, %{%6%}, %{%2, %3%};\n\t"
                   "//@90 mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 %{%0, %1, %2, %3%}, %{%4, %5%}, %{%6%}, %{%0, %1, %2, %3%};"
                   : "+l"(upper[0]), "+l"(upper[1]), "+l"(lower[0]), "+l"(lower[1])
                   : "l"(upper_factor), "l"(lower_factor), "l"(column_factor));
}

/* libdevice gives NaN for a negative order. */
#define BESSEL(real, name) \
  real __nv_##name(int order, real x); \
  real name(int order, real x) { return (order < 0 && order % 2 ? -1 : 1) * __nv_##name(order < 0 ? -order : order, x); }
BESSEL(double, jn) BESSEL(double, yn) BESSEL(float, jnf) BESSEL(float, ynf)

unsigned long __gangway_nanoseconds(void) {
  unsigned long nanoseconds;
  __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

double omp_get_wtime(void) { return __gangway_nanoseconds() * 1e-9; }

/* Some GPUs update their clock no more often. */
double omp_get_wtick(void) { return 1e-6; }

#define GLOBAL static __attribute__((address_space(1)))
_Bool is_local(const void *address) NVVM("isspacep.local"), is_shared(const void *address) NVVM("isspacep.shared");
void *malloc(unsigned long size);

/* The driver's heap is one range. These are the ends of the part that this module's kernels have had blocks from. */
GLOBAL unsigned long heap_start = -1ul, heap_end;

/* It takes the place of `malloc` in a module that asks `__gangway_is_own`. */
void *__gangway_noted_malloc(unsigned long size) {
  unsigned long block = (unsigned long)malloc(size);
  if (block) __atomic_fetch_min(&heap_start, block, __ATOMIC_RELAXED), __atomic_fetch_max(&heap_end, block + size, __ATOMIC_RELAXED);
  return (void *)block;
}

_Bool __gangway_is_own(const void *address) {
  unsigned long at = (unsigned long)address;
  return is_local(address) || is_shared(address) ||
         (at >= __atomic_load_n(&heap_start, __ATOMIC_RELAXED) && at <= __atomic_load_n(&heap_end, __ATOMIC_RELAXED));
}

/* Each module has a counter, whose address sets its numbers apart from the others'. */
unsigned long __gangway_draw(unsigned long count) {
  GLOBAL unsigned long drawn;
  return (unsigned long)&drawn * 0xd1342543de82ef95 + __atomic_fetch_add(&drawn, count, __ATOMIC_RELAXED);
}

/* The driver supplies these. Calls to `printf` are turned into calls to `vprintf`. */
int vprintf(const char *format, const void *arguments);
void __assertfail(const char *message, const char *file, u32 line, const char *function, unsigned long char_size);

int puts(const char *text) { return vprintf("%s\n", &text); }
int putchar(int letter) { return vprintf("%c", &letter), letter; }
void abort(void) { __builtin_trap(); }

void __assert_fail(const char *message, const char *file, u32 line, const char *function) {
  __assertfail(message, file, line, function, 1);
  __builtin_trap();
}
