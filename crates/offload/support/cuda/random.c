/* The generators of the module `curand_device`: Marsaglia's XORWOW, and Philox4x32-10 of Salmon, Moraes, Dror and Shaw. They are
 * seeded as cuRAND's are, and give the same numbers. */

typedef struct { u32 d, v[5]; u32 has_spare, has_wide_spare; float spare; double wide_spare; } Xorwow;
typedef struct { u32 counter[4], output[4], key[2], used; u32 has_spare, has_wide_spare; float spare; double wide_spare; } Philox;

static INLINE void xorwow_step(u32 *v) {
  u32 t = v[0] ^ v[0] >> 2;
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4], v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

static INLINE u32 next_xorwow(Xorwow *state) { return xorwow_step(state->v), (state->d += 362437) + state->v[4]; }

/* A polynomial over GF(2), modulo the characteristic one of that step. n steps are x to the power n. */
typedef struct { u64 low, middle, high; } Polynomial;
#define CHARACTERISTIC ((Polynomial){0x861003000060001, 0xf3c003500062121, 0x100000f0e})
/* x to the power 2^67, which is the distance between sequences. */
#define SEQUENCE ((Polynomial){0x77bbc24826294934, 0x930052d41a87dad0, 0x947e6dd2})

static INLINE u64 coefficient(Polynomial p, u32 power) { return (power < 64 ? p.low : power < 128 ? p.middle : p.high) >> power % 64 & 1; }
static INLINE Polynomial add_if(Polynomial a, Polynomial b, u64 bit) { return (Polynomial){a.low ^ (b.low & -bit), a.middle ^ (b.middle & -bit), a.high ^ (b.high & -bit)}; }

static Polynomial multiply(Polynomial a, Polynomial b) {
  Polynomial product = {0, 0, 0};
  for (u32 power = 160; power-- > 0;) {
    product = (Polynomial){product.low << 1, product.middle << 1 | product.low >> 63, product.high << 1 | product.middle >> 63};
    product = add_if(add_if(product, CHARACTERISTIC, product.high >> 32), a, coefficient(b, power));
  }
  return product;
}

static void jump(u32 *v, Polynomial distance, u64 times) {
  for (; times > 0; times /= 2) {
    if (times % 2) {
      u32 sum[5] = {0};
      for (u32 power = 0; power < 160; power++, xorwow_step(v))
        for (u32 word = 0; word < 5; word++) sum[word] ^= v[word] & -(u32)coefficient(distance, power);
      __builtin_memcpy(v, sum, sizeof sum);
    }
    if (times > 1) distance = multiply(distance, distance);
  }
}

static void start_xorwow(u64 seed, u64 sequence, u64 offset, Xorwow *state) {
  u32 low = 1099087573 * ((u32)seed ^ 0xaad26b49), high = 2591861531 * ((u32)(seed >> 32) ^ 0xf7dcefdd);
  Xorwow new = {6615241 + low + high + 362437 * (u32)offset, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  jump(new.v, SEQUENCE, sequence);
  jump(new.v, (Polynomial){2, 0, 0}, offset);
  *state = new;
}

static INLINE void philox_block(Philox *state) {
  u32 a = state->counter[0], b = state->counter[1], c = state->counter[2], d = state->counter[3];
  for (u32 round = 0; round < 10; round++) {
    u64 first = 0xd2511f53ul * a, second = 0xcd9e8d57ul * c;
    a = second >> 32 ^ b ^ (state->key[0] + round * 0x9e3779b9), b = second;
    c = first >> 32 ^ d ^ (state->key[1] + round * 0xbb67ae85), d = first;
  }
  state->output[0] = a, state->output[1] = b, state->output[2] = c, state->output[3] = d;
}

static INLINE u32 next_philox(Philox *state) {
  u32 number = state->output[state->used++];
  if (state->used == 4) {
    for (u32 word = 0; word < 4 && ++state->counter[word] == 0; word++) {}
    philox_block(state), state->used = 0;
  }
  return number;
}

static void start_philox(u64 seed, u64 sequence, u64 offset, Philox *state) {
  *state = (Philox){{offset / 4, offset / 4 >> 32, sequence, sequence >> 32}, {0}, {seed, seed >> 32}, offset % 4};
  philox_block(state);
}

static INLINE float uniform(u32 bits) { return bits * 0x1p-32f + 0x1p-33f; }
static INLINE u64 wide_bits(u32 first, u32 second) { return first ^ (u64)second << 21; }

/* Normal numbers come in pairs, by the method of Box and Muller. */
#define GENERATOR(kind, State, wide_uniform)                                                                                             \
  void NAME(curand_init, kind)(u64 seed, u64 sequence, u64 offset, State *state) { start_##kind(seed, sequence, offset, state); }        \
  void NAME(curand_init_narrow, kind)(int seed, int sequence, int offset, State *state) { start_##kind(seed, sequence, offset, state); } \
  u32 NAME(curand, kind)(State *state) { return next_##kind(state); }                                                                    \
  float NAME(curand_uniform, kind)(State *state) { return uniform(next_##kind(state)); }                                                 \
  double NAME(curand_uniform_double, kind)(State *state) {                                                                               \
    u32 first = next_##kind(state);                                                                                                      \
    return wide_uniform;                                                                                                                 \
  }                                                                                                                                      \
  float NAME(curand_normal, kind)(State *state) {                                                                                        \
    if (!(state->has_spare ^= 1)) return state->spare;                                                                                   \
    float radius = __builtin_sqrtf(-2 * __builtin_logf(uniform(next_##kind(state))));                                                    \
    float angle = 6.2831855f * uniform(next_##kind(state));                                                                              \
    state->spare = radius * __builtin_cosf(angle);                                                                                       \
    return radius * __builtin_sinf(angle);                                                                                               \
  }                                                                                                                                      \
  double NAME(curand_normal_double, kind)(State *state) {                                                                                \
    if (!(state->has_wide_spare ^= 1)) return state->wide_spare;                                                                         \
    u32 a = next_##kind(state), b = next_##kind(state), c = next_##kind(state), d = next_##kind(state);                                  \
    double radius = __builtin_sqrt(-2 * __builtin_log(wide_bits(a, b) * 0x1p-53 + 0x1p-54));                                             \
    double angle = 6.283185307179586 * (wide_bits(c, d) * 0x1p-53 + 0x1p-54);                                                            \
    state->wide_spare = radius * __builtin_cos(angle);                                                                                   \
    return radius * __builtin_sin(angle);                                                                                                \
  }                                                                                                                                      \
  float NAME(curand_log_normal, kind)(State *state, float mean, float deviation) {                                                       \
    return __builtin_expf(mean + deviation * NAME(curand_normal, kind)(state));                                                          \
  }                                                                                                                                      \
  double NAME(curand_log_normal_double, kind)(State *state, double mean, double deviation) {                                             \
    return __builtin_exp(mean + deviation * NAME(curand_normal_double, kind)(state));                                                    \
  }

GENERATOR(xorwow, Xorwow, wide_bits(first, next_xorwow(state)) * 0x1p-53 + 0x1p-54)
GENERATOR(philox, Philox, first * 0x1p-32 + 0x1p-32)
