/* Reductions and broadcasts, written once against the primitives of `primitive.rs`.
 *
 * Everything here is inlined into kernels, where sizes, operators and usually the shape are constants, so loops unroll
 * and only one branch of each test is left. A group is a power-of-two part of one warp, or a whole number of warps. */

typedef unsigned int u32;
typedef unsigned long u64;
typedef void Combine(void *into, const void *other, const void *old);
typedef void Update(void *element, const void *entry);

enum { GANG, WORKER };
enum { WARP = 32 };

u32 __gangway_gang(void), __gangway_gangs(void), __gangway_worker(void), __gangway_workers(void);
u32 __gangway_lane(void), __gangway_lanes(void);
void __gangway_barrier(u32 group);
u32 __gangway_shuffle(u32 word, u32 source, u32 width);
u32 __gangway_ticket(u32 *counter);
void *__gangway_storage(void);

#define INLINE __attribute__((always_inline))

/* Room for the largest value that is reduced, which on a CPU is a complex `long double`. */
typedef struct { _Alignas(16) u32 words[8]; } Value;
/* What passes between warps, one for each, at the start of gang storage. */
typedef struct { _Alignas(16) u32 words[4]; } Slot;

INLINE u32 __gangway_ask_gang(void) { return __gangway_gang(); }
INLINE u32 __gangway_ask_gangs(void) { return __gangway_gangs(); }

static INLINE u32 thread(void) { return __gangway_worker() * __gangway_lanes() + __gangway_lane(); }
static INLINE u32 index_in(u32 group) { return group == GANG ? thread() : __gangway_lane(); }
static INLINE u32 size_of(u32 group) { return (group == GANG ? __gangway_workers() : 1) * __gangway_lanes(); }
static INLINE Slot *slots_of(u32 group) { return (Slot *)__gangway_storage() + (thread() - index_in(group)) / WARP; }

static INLINE void shuffle(void *to, const void *from, u64 size, u32 source, u32 width) {
  Value value = {{0}};
  __builtin_memcpy(&value, from, size);
#pragma clang loop unroll(full)
  for (u32 word = 0; word < 4; word++)
    if (4 * word < size) value.words[word] = __gangway_shuffle(value.words[word], source, width);
  __builtin_memcpy(to, &value, size);
}

/* Gives every thread of the group the first one's value. */
INLINE void __gangway_broadcast(void *value, u64 size, u32 group) {
  u32 threads = size_of(group);
  if (threads <= WARP) {
    if (threads > 1) shuffle(value, value, size, 0, threads);
    return;
  }
  if (index_in(group) == 0) __builtin_memcpy(slots_of(group), value, size);
  __gangway_barrier(group);
  __builtin_memcpy(value, slots_of(group), size);
  __gangway_barrier(group);
}

/* Gives every thread of the group the combination of all their values, always taken in the same order. */
INLINE void __gangway_reduce(void *value, u64 size, Combine *combine, const void *old, u32 group) {
  u32 threads = size_of(group), width = threads < WARP ? threads : WARP;
  Value other;
  for (u32 distance = 1; distance < width; distance *= 2) {
    shuffle(&other, value, size, thread() ^ distance, width);
    combine(value, &other, old);
  }
  /* An operator need not be symmetrical to the last bit, so only the first thread's result counts. */
  if (threads <= WARP) return __gangway_broadcast(value, size, group);
  Slot *slots = slots_of(group);
  if (thread() % WARP == 0) __builtin_memcpy(&slots[index_in(group) / WARP], value, size);
  __gangway_barrier(group);
  __builtin_memcpy(value, slots, size);
  for (u32 warp = 1; warp < threads / WARP; warp++) combine(value, &slots[warp], old);
  __gangway_barrier(group);
}

/* The same for values of any size, which pass in pieces. `other` has room for one. They are combined from left to right. */
INLINE void __gangway_reduce_records(char *value, u64 size, Combine *combine, const void *old, u32 group, char *other) {
  u32 threads = size_of(group), width = threads < WARP ? threads : WARP;
#define EACH_PIECE for (u64 at = 0, part; part = size - at < sizeof(Slot) ? size - at : sizeof(Slot), at < size; at += sizeof(Slot))
#pragma clang loop unroll(disable)
  for (u32 distance = 1; distance < width; distance *= 2) {
    EACH_PIECE shuffle(other + at, value + at, part, thread() ^ distance, width);
    combine(value, other, old);
  }
  Slot *slots = slots_of(group);
  u32 warps = threads / WARP, lane = index_in(group);
  if (warps > 1) {
    EACH_PIECE {
      if (thread() % WARP == 0) __builtin_memcpy(&slots[lane / WARP], value + at, part);
      __gangway_barrier(group);
      if (lane < warps) __builtin_memcpy(value + at, &slots[lane], part);
      __gangway_barrier(group);
    }
#pragma clang loop unroll(disable)
    for (u32 distance = 1; distance < warps; distance *= 2) {
      EACH_PIECE shuffle(other + at, value + at, part, thread() ^ distance, WARP);
      if (lane % (2 * distance) == 0 && lane + distance < warps) combine(value, other, old);
    }
  }
  EACH_PIECE __gangway_broadcast(value + at, part, group);
}

/* Leaves this gang's share of a reduction where the last gang will look for it. */
INLINE void __gangway_offer(const void *share, u64 size, void *to) {
  if (thread() == 0) __builtin_memcpy(__builtin_assume_aligned(to, 16), share, size);
}

/* Whether every other gang has made its offers. The last gang leaves the ticket at zero for the next launch.
 * Its first thread acquires the offers, and the broadcast passes that on to the rest. */
INLINE u32 __gangway_is_last_gang(u32 *ticket) {
  u32 last = 0;
  if (thread() == 0) {
    last = __gangway_ticket(ticket) + 1 == __gangway_gangs();
    if (last) __atomic_store_n(ticket, 0, __ATOMIC_RELAXED);
  }
  __gangway_broadcast(&last, sizeof last, GANG);
  return last;
}

/* Gives every thread the combination of all gangs' shares. `value` starts as the operator's identity. */
INLINE void __gangway_collect(void *value, u64 size, Combine *combine, const void *old, const char *shares, u64 stride) {
  /* The whole GPU waits for this, so each thread's loads are in flight together. */
  enum { AT_ONCE = 8 };
  u32 threads = size_of(GANG), gangs = __gangway_gangs(), batch = threads > 1 ? AT_ONCE : 1;
#pragma clang loop unroll(disable)
  for (u32 first = thread(); first < gangs; first += batch * threads) {
    Value others[AT_ONCE];
    for (u32 each = 0; each < batch; each++) {
      u32 gang = each * threads < gangs - first ? first + each * threads : first;
      __builtin_memcpy(&others[each], __builtin_assume_aligned(shares + gang * stride, 16), size);
    }
    for (u32 each = 0; each < batch; each++)
      if (each * threads < gangs - first) combine(value, &others[each], old);
  }
  __gangway_reduce(value, size, combine, old, GANG);
}

INLINE void __gangway_collect_records(char *value, u64 size, Combine *combine, const void *old, const char *shares, u64 stride,
                                      char *other) {
  for (u32 gang = thread(); gang < __gangway_gangs(); gang += size_of(GANG)) {
    __builtin_memcpy(other, __builtin_assume_aligned(shares + gang * stride, 16), size);
    combine(value, other, old);
  }
  __gangway_reduce_records(value, size, combine, old, GANG, other);
}

INLINE void *__gangway_own(void *address) { return address; }

/* The scalars of a thread's copy of an array: `count` elements, `stride` apart, each with `length` of `size` bytes. */
#define SCALARS char *copy, u64 count, u64 stride, u64 length, u64 size
#define EACH(offset)                                                                                                   \
  for (u64 element = 0; element < count; element++)                                                                    \
    for (u64 part = 0, offset = element * stride; part < length; part++, offset += size)

/* Each is aligned as its type is, which for a complex number is to half its size. */
static INLINE void move(void *to, const void *from, u64 size) {
  if (size % 16 == 0) __builtin_memcpy(__builtin_assume_aligned(to, 8), from, size);
  else if (size % 4 == 0) __builtin_memcpy(__builtin_assume_aligned(to, 4), from, size);
  else __builtin_memcpy(to, from, size);
}

INLINE void __gangway_fill_each(SCALARS, const void *identity) { EACH(offset) move(copy + offset, identity, size); }

INLINE void __gangway_reduce_each(SCALARS, Combine *combine, u32 group) {
  EACH(offset) __gangway_reduce(copy + offset, size, combine, 0, group);
}

INLINE void __gangway_reduce_each_records(SCALARS, Combine *combine, u32 group, char *other) {
  EACH(offset) __gangway_reduce_records(copy + offset, size, combine, 0, group, other);
}

INLINE void __gangway_combine_each(SCALARS, Combine *combine, char *target) {
  EACH(offset) combine(target + offset, copy + offset, 0);
}

/* For a target that other threads reach. With no `lock`, `combine` is atomic. */
INLINE void gangway_join_each(SCALARS, Combine *combine, char *target, u32 *lock) {
  if (!lock) return __gangway_combine_each(copy, count, stride, length, size, combine, target);
  while (__atomic_exchange_n(lock, 1, __ATOMIC_RELAXED)) {}
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __gangway_combine_each(copy, count, stride, length, size, combine, target);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_store_n(lock, 0, __ATOMIC_RELAXED);
}

/* Sets each entry of a gang's table to the low bytes of `identity`. */
INLINE void __gangway_clear_table(char *table, u64 entries, u64 size, u64 identity) {
  for (u32 entry = thread(); entry < entries; entry += size_of(GANG))
    __builtin_memcpy(__builtin_assume_aligned(table + entry * size, 4), &identity, size);
  __gangway_barrier(GANG);
}

/* Updates the array from each entry that has changed. The others may stand for elements that it doesn't have. */
INLINE void __gangway_pass_on_table(const char *table, u64 entries, u64 size, u64 identity, char *const *array,
                                    Update *update) {
  __gangway_barrier(GANG);
  for (u32 entry = thread(); entry < entries; entry += size_of(GANG)) {
    u64 bits = 0;
    __builtin_memcpy(&bits, __builtin_assume_aligned(table + entry * size, 4), size);
    if (bits != identity) update(*array + entry * size, &bits);
  }
}

/* Does so now for the entries that stand for `bytes` at `address`, if any do, and empties them. */
INLINE void __gangway_pass_on_entries(char *table, u64 entries, u64 size, u64 identity, char *array, Update *update,
                                      const char *address, u64 bytes) {
  u64 last = (u64)address + bytes - 1 - (u64)array;
  if (__builtin_expect(last >= entries * size + bytes - 1, 1)) return;
#pragma clang loop unroll(disable)
  for (u64 entry = last < bytes ? 0 : (last - bytes + 1) / size; entry <= last / size && entry < entries; entry++) {
    u64 bits = size == 4 ? __atomic_exchange_n((u32 *)table + entry, identity, __ATOMIC_RELAXED)
                         : __atomic_exchange_n((u64 *)table + entry, identity, __ATOMIC_RELAXED);
    if (bits != identity) update(array + entry * size, &bits);
  }
}

/* The arrays of run-time size of a thread that takes turns on a core. Each block starts with the address of the one before. */

void *aligned_alloc(u64 alignment, u64 size);
void free(void *block);

INLINE void *__gangway_add_array(void **last, u64 bytes, u64 alignment) {
  alignment = alignment < 16 ? 16 : alignment;
  void **block = aligned_alloc(alignment, (bytes + 2 * alignment - 1) & -alignment);
  *block = *last;
  *last = block;
  return (char *)block + alignment;
}

INLINE void __gangway_release_arrays(void **last, void *kept) {
  while (*last != kept) {
    void **block = *last;
    *last = *block;
    free(block);
  }
}

#include "product.c"
