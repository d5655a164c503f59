/* The common ground of OpenCL C 1.2 and the host's C. The build defines:
 *
 *   WIDE          words have 64 bits, not 32
 *   TEAM_SIZE     work-items in a team; a power of two
 *   LOCAL_STORE   the store lives in local memory
 *   WITH_GLOBALS  the scheduling and permutation propagators are included
 *   PTX           NVIDIA's major compute capability, or 0 for portable code
 *   LEARNING      changes record their causes
 *   CHECKED       invariants are asserted
 */

#ifdef __OPENCL_VERSION__

#if WIDE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ATOMIC(operation) atom_##operation
#else
#define ATOMIC(operation) atomic_##operation
#endif

typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;

#define INLINE static inline
#define LANE (TEAM_SIZE == 1 ? 0 : (i32)get_local_id(0))
#define count_bits(bits) ((i32)popcount((u32)(bits)))
#define highest_bit(bits) (31 - (i32)clz((u32)(bits)))
INLINE i32 lowest_bit(u32 bits) { return highest_bit(bits & (0u - bits)); }
#define invariant(team, condition)                                                                 \
    do {                                                                                           \
        if (CHECKED && !(condition))                                                               \
            *(team)->broken_line = __LINE__;                                                       \
    } while (0)

/* NVIDIA's compiler ignores its limit on registers for a kernel that states its group's size. */
#if PTX
#define OF_TEAM_SIZE
#else
#define OF_TEAM_SIZE __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
#endif

/* Between teams. */
#define launch_add(target, amount) ATOMIC(add)(target, (word)(amount))
#define launch_max(target, value) ATOMIC(max)(target, (word)(value))

#else

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;

#define global
#define local
#define INLINE static inline
#define LANE 0
#define invariant(team, condition) ((void)(team), assert(!CHECKED || (condition)))

#ifdef _MSC_VER
#include <intrin.h>
#define count_bits(bits) ((i32)__popcnt((u32)(bits)))
INLINE i32 highest_bit(u32 bits) {
    unsigned long position;
    _BitScanReverse(&position, bits);
    return (i32)position;
}
INLINE i32 lowest_bit(u32 bits) { return highest_bit(bits & (0u - bits)); }
#else
#define count_bits(bits) __builtin_popcount((u32)(bits))
#define highest_bit(bits) (31 - __builtin_clz(bits))
#define lowest_bit(bits) __builtin_ctz(bits)
#endif

/* The teams of a host launch run one after another. */
#define launch_add(target, amount) plain_add(target, amount)
#define launch_max(target, value) (*(target) = larger(*(target), value))

#endif

/* BEYOND exceeds every value of a view, and leaves room to add two of those to it. */
#if WIDE
typedef i64 word;
#define BEYOND (((word)1 << 61) + 1)
#else
typedef i32 word;
#define BEYOND ((word)1000000001)
#endif

/* Whatever is large and used in several places, or rarely, stays a function: the common paths then
 * fit the instruction cache, and a GPU's compiler, whose time grows faster than the code, is done in
 * seconds. For the same reasons most of a GPU's loops stay rolled. */
#if TEAM_SIZE > 1
#define ROLLED_FOR _Pragma("unroll 1") for
#else
#define ROLLED_FOR for
#endif

#if defined(__OPENCL_VERSION__) && TEAM_SIZE == 1
#define OUTLINED INLINE
#elif defined(_MSC_VER)
#define OUTLINED static __declspec(noinline)
#else
#define OUTLINED static __attribute__((noinline, unused))
#endif

/* For a large function with one caller, which a CPU runs faster in line. */
#if TEAM_SIZE > 1
#define OUTLINED_ON_GPU OUTLINED
#else
#define OUTLINED_ON_GPU INLINE
#endif

#if LOCAL_STORE
#define STORED local
#else
#define STORED global
#endif

INLINE word smaller(word left, word right) { return left < right ? left : right; }
INLINE word larger(word left, word right) { return left > right ? left : right; }
INLINE i64 smaller_sum(i64 left, i64 right) { return left < right ? left : right; }
INLINE i64 larger_sum(i64 left, i64 right) { return left > right ? left : right; }

/* A sum as a word. Where it does not fit, it is beyond every domain either way. */
INLINE word narrowed(i64 sum) { return (word)larger_sum(-BEYOND, smaller_sum(sum, BEYOND)); }

INLINE word plain_add(global word *target, word amount) {
    word before = *target;
    *target = before + amount;
    return before;
}

INLINE u32 reverse_bits(u32 bits) {
    bits = (bits & 0x55555555u) << 1 | (bits >> 1 & 0x55555555u);
    bits = (bits & 0x33333333u) << 2 | (bits >> 2 & 0x33333333u);
    bits = (bits & 0x0f0f0f0fu) << 4 | (bits >> 4 & 0x0f0f0f0fu);
    return bits << 24 | (bits & 0xff00u) << 8 | (bits >> 8 & 0xff00u) | bits >> 24;
}

/* The bits from `first` to `last`; either may lie outside 0..31. */
INLINE u32 bits_between(word first, word last) {
    if (first > 31 || last < 0)
        return 0;
    return ~0u << (u32)larger(first, 0) & ~0u >> (u32)(31 - smaller(last, 31));
}
