// Tells whether a large local array fits on the calling thread's stack, and finds it a place if not.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Under -gpu=managed, malloc would give the array another kind of memory than a small one has.
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

enum { ALWAYS_FITS = 32 << 10 };

static _Thread_local uintptr_t lowest, size;

__attribute__((noinline, cold)) static void measure(void) {
  pthread_attr_t facts;
  void *start = 0;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &facts) == 0) {
    pthread_attr_getstack(&facts, &start, &bytes);
    pthread_attr_destroy(&facts);
  }
  lowest = start ? (uintptr_t)start : 1;
  size = bytes;
}

// Null if the array takes at most a quarter of what is left of the stack, or if this is not the thread's own stack.
__attribute__((noinline)) static void *place_large(size_t bytes, size_t alignment) {
  if (!lowest) measure();
  uintptr_t left = (uintptr_t)__builtin_frame_address(0) - lowest;
  if (left > size || bytes <= left / 4) return 0;
  void *block = __libc_memalign(alignment, bytes);
  if (block) return block;
  fprintf(stderr, "FATAL ERROR: out of memory for a local array of %zu bytes\n", bytes);
  exit(1);
}

__attribute__((always_inline)) void *__gangway_place_array(size_t bytes, size_t alignment) {
  return bytes <= ALWAYS_FITS ? 0 : place_large(bytes, alignment);
}

__attribute__((always_inline)) void __gangway_release_array(void *block) {
  if (block) __libc_free(block);
}
