/* What a GPU's hardware does for the kernels of CUDA Fortran, where a block's threads take turns on one core: see `cuda.c`.
 *
 * A thread that comes to a meeting posts its word and spins. Whichever finds that all have come answers them all. Every access is
 * atomic, so that `check` sees no race in it. */

typedef unsigned int u32;
#define INLINE __attribute__((always_inline))
#define GET(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define SET(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

enum { WARP = 32 };
enum { SHUFFLE, BALLOT, ACTIVE, SYNC };
enum { STARTS, WAITS, GOES_ON, ENDS };
/* Any other key is that of a meeting: its site, or else one more than `MASKED` for each kind. */
enum { RUNNING = 0, AWAY = ~0u, MASKED = 1u << 31 };

typedef struct { u32 key, mask, word, source; } Slot;
typedef struct { u32 tally, unused[3], is_answering[WARP]; Slot slots[]; } State;

__attribute__((const)) State *__gangway_cuda_state(void);
void __gangway_team_barrier(void);

INLINE u32 __gangway_cuda_register(u32 which, u32 computed) { return computed; }

INLINE void __gangway_cuda_progress(u32 thread, u32 step) {
  SET(__gangway_cuda_state()->slots[thread].key, step == WAITS || step == ENDS ? AWAY : RUNNING);
  if (step == STARTS) SET(__gangway_cuda_state()->tally, 0), SET(__gangway_cuda_state()->is_answering[thread / WARP], 0);
  if (step == STARTS || step == GOES_ON) __gangway_team_barrier();
}

INLINE u32 __gangway_cuda_tally(u32 holds, u32 thread) {
  u32 *tally = &__gangway_cuda_state()->tally;
  __atomic_fetch_add(tally, holds, __ATOMIC_RELAXED);
  __gangway_team_barrier();
  u32 count = GET(*tally);
  __gangway_team_barrier();
  SET(*tally, 0);
  return count;
}

static void try_to_answer(Slot *warp, u32 lanes, u32 kind, u32 key, u32 mask) {
  u32 members = 0, votes = 0, words[WARP];
  for (u32 lane = 0; lane < lanes; lane++) {
    if (!(mask >> lane & 1)) continue;
    u32 other = GET(warp[lane].key);
    if (other == key && GET(warp[lane].mask) == mask) {
      members |= 1u << lane, words[lane] = GET(warp[lane].word), votes |= (words[lane] & 1) << lane;
    } else if (other == RUNNING || (other != AWAY && kind != ACTIVE)) {
      return;
    }
  }
  if (kind == SYNC) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  for (u32 lane = 0; lane < lanes; lane++) {
    if (!(members >> lane & 1)) continue;
    u32 source = GET(warp[lane].source) % WARP;
    SET(warp[lane].word, kind != SHUFFLE ? votes : members >> source & 1 ? words[source] : 0);
    SET(warp[lane].key, RUNNING);
  }
}

INLINE u32 __gangway_cuda_meet(u32 kind, u32 mask, u32 word, u32 source, u32 site, u32 thread, u32 threads) {
  u32 first = thread & -WARP, key = site ? site : MASKED + kind;
  Slot *warp = __gangway_cuda_state()->slots + first, *own = warp + thread % WARP;
  mask |= 1u << thread % WARP;
  SET(own->mask, mask), SET(own->word, word), SET(own->source, source), SET(own->key, key);
  /* Under `check` a turn may end at any access. */
  for (u32 *lock = &__gangway_cuda_state()->is_answering[thread / WARP]; GET(own->key) != RUNNING;) {
    if (__atomic_exchange_n(lock, 1, __ATOMIC_RELAXED)) continue;
    if (GET(own->key) != RUNNING) try_to_answer(warp, threads - first < WARP ? threads - first : WARP, kind, key, mask);
    SET(*lock, 0);
  }
  return GET(own->word);
}
