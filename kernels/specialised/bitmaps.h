/* Domains of one word: bit p stands for a variable's least value at the root, plus p.
 *
 * Nothing here branches. An empty domain gives results that mean nothing, which is harmless
 * because it stays empty and fails its sweep. */

#define INLINE static inline __attribute__((always_inline))

#if WIDTH == 32
typedef uint Bits;
typedef uint4 Quad;
#else
typedef ulong Bits;
typedef ulong4 Quad;
#endif

#define ALL (~(Bits)0)

INLINE int is_open(Bits domain) { return (domain & (domain - 1)) != 0; }

/* The domain if it has one value, otherwise nothing. */
INLINE Bits fixed(Bits domain) { return is_open(domain) ? 0 : domain; }

INLINE int high(Bits domain) { return WIDTH - 1 - (int)clz(domain); }

INLINE int low(Bits domain) { return high(domain & -domain); }

INLINE Bits only(int position) { return (uint)position < WIDTH ? (Bits)1 << position : 0; }

INLINE Bits up_to(int position) { return ((Bits)2 << min(position, WIDTH - 1)) - 1; }

INLINE Bits down_to(int position) { return ALL << max(position, 0); }

/* A mask that prunes only under a condition. */
INLINE Bits when(int condition, Bits mask) { return condition ? mask : ALL; }

/* A mask that keeps the wanted values of a domain, if it has any. */
INLINE Bits prefer(Bits domain, Bits wanted) { return when((domain & wanted) != 0, wanted); }

/* A shift that wraps round. It is one instruction, and the stray bits only weaken a mask. */
INLINE Bits slide(Bits bits, int distance) { return rotate(bits, (Bits)distance); }

INLINE uint mirror_32(uint bits) {
#if PTX
    uint mirrored;
    __asm__("brev.b32 %0, %1;" : "=r"(mirrored) : "r"(bits));
    return mirrored;
#else
    bits = (bits & 0x55555555u) << 1 | (bits >> 1 & 0x55555555u);
    bits = (bits & 0x33333333u) << 2 | (bits >> 2 & 0x33333333u);
    bits = (bits & 0x0f0f0f0fu) << 4 | (bits >> 4 & 0x0f0f0f0fu);
    bits = (bits & 0x00ff00ffu) << 8 | (bits >> 8 & 0x00ff00ffu);
    return bits << 16 | bits >> 16;
#endif
}

/* The domain of -x. */
INLINE Bits mirror(Bits bits) {
#if WIDTH == 32
    return mirror_32(bits);
#else
    return upsample(mirror_32((uint)bits), mirror_32((uint)(bits >> 32)));
#endif
}
