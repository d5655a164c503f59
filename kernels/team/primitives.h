/* How the lanes of a team agree. Every lane must reach each of these together.
 *
 * In a team of one they all vanish. Warps combine through local memory.
 */

/* Atomics within a team. `before` is given the old value. */
#if TEAM_SIZE == 1
#define team_sync() ((void)0)
#define take_next(counter) ((*(counter))++)
#define common_or(before, target, bits) ((before) = *(target), *(target) |= (bits))
#define stored_and(before, target, bits) ((before) = *(target), *(target) &= (bits))
#define stored_or(before, target, bits) ((before) = *(target), *(target) |= (bits))
#define stored_raise(target, value) (*(target) = (value))
#define stored_min(target, value) (*(target) = smaller(*(target), value))
#else
#define team_sync() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define take_next(counter) atomic_inc(counter)
#define common_or(before, target, bits) ((before) = atomic_or(target, bits))
#define stored_and(before, target, bits) ((before) = ATOMIC(and)(target, bits))
#define stored_or(before, target, bits) ((before) = ATOMIC(or)(target, bits))
#define stored_raise(target, value) ATOMIC(max)(target, value)
#define stored_min(target, value) ATOMIC(min)(target, value)
#endif

typedef enum { FOLD_SUM, FOLD_MIN, FOLD_OR } Fold;

INLINE i64 combine(Fold fold, i64 left, i64 right) {
    return fold == FOLD_SUM   ? left + right
           : fold == FOLD_MIN ? smaller_sum(left, right)
                              : left | right;
}

#if WARP_SIZE > 1

INLINE u32 warp_swap(u32 value, i32 distance) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;"
                     : "+r"(value)
                     : "r"(distance)
                     : "memory");
    return value;
}

INLINE i64 warp_fold(Fold fold, i64 value) {
    for (i32 distance = 1; distance < WARP_SIZE; distance *= 2) {
        u64 high = warp_swap((u32)((u64)value >> 32), distance);
        value = combine(fold, value, (i64)(high << 32 | warp_swap((u32)value, distance)));
    }
    return value;
}

INLINE i32 warp_fold_short(Fold fold, i32 value) {
#if PTX >= 8
    if (fold == FOLD_SUM)
        __asm__ volatile("redux.sync.add.s32 %0, %0, -1;" : "+r"(value) : : "memory");
    else if (fold == FOLD_MIN)
        __asm__ volatile("redux.sync.min.s32 %0, %0, -1;" : "+r"(value) : : "memory");
    else
        __asm__ volatile("redux.sync.or.b32 %0, %0, -1;" : "+r"(value) : : "memory");
#else
    for (i32 distance = 1; distance < WARP_SIZE; distance *= 2)
        value = (i32)combine(fold, value, (i32)warp_swap((u32)value, distance));
#endif
    return value;
}

INLINE i32 warp_running_sum(i32 value) {
    for (i32 distance = 1; distance < WARP_SIZE; distance *= 2) {
        i32 below;
        __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;"
                         : "=r"(below)
                         : "r"(value), "r"(distance));
        value += (LANE & (WARP_SIZE - 1)) >= distance ? below : 0;
    }
    return value;
}

#else
#define warp_fold(fold, value) (value)
#define warp_fold_short(fold, value) (value)
#define warp_running_sum(value) (value)
#endif

/* Combines the values of the last lanes of the first `count` warps. */
INLINE i64 across_warps(Team *team, Fold fold, i64 value, i32 count) {
    if ((LANE & (WARP_SIZE - 1)) == WARP_SIZE - 1)
        team->exchange[LANE / WARP_SIZE] = value;
    team_sync();
    i64 result = count > 0 ? team->exchange[0] : 0;
    for (i32 warp = 1; warp < count; warp++)
        result = combine(fold, result, team->exchange[warp]);
    team_sync();
    return result;
}

INLINE i64 team_fold(Team *team, Fold fold, i64 value) {
    value = warp_fold(fold, value);
    return WARPS == 1 ? value : across_warps(team, fold, value, WARPS);
}

INLINE i32 team_fold_short(Team *team, Fold fold, i32 value) {
    value = warp_fold_short(fold, value);
#if WARP_SIZE == 1 && TEAM_SIZE > 1
    /* Too many "warps" for every lane to read them all. */
    local i32 *result = &team->folded;
    if (LANE == 0)
        *result = value;
    team_sync();
    if (LANE != 0 && fold == FOLD_MIN)
        atomic_min(result, value);
    else if (LANE != 0 && value != 0)
        fold == FOLD_SUM ? atomic_add(result, value) : atomic_or(result, value);
    team_sync();
    value = *result;
    team_sync();
    return value;
#else
    return WARPS == 1 ? value : (i32)across_warps(team, fold, value, WARPS);
#endif
}

INLINE word team_min(Team *team, word value) {
    return WIDE ? (word)team_fold(team, FOLD_MIN, value)
                : team_fold_short(team, FOLD_MIN, (i32)value);
}

INLINE word team_max(Team *team, word value) { return -team_min(team, -value); }
INLINE i32 team_count(Team *team, i32 value) { return team_fold_short(team, FOLD_SUM, value); }
INLINE u32 team_or(Team *team, u32 bits) { return (u32)team_fold_short(team, FOLD_OR, (i32)bits); }
INLINE bool team_any(Team *team, bool vote) { return team_or(team, vote) != 0; }

/* The first lane's value. */
INLINE i32 team_share(Team *team, i32 value) { return team_count(team, LANE == 0 ? value : 0); }

/* The sum over this lane and those before it. */
INLINE i32 team_running_sum(Team *team, i32 value) {
    value = warp_running_sum(value);
    return WARPS == 1 ? value : value + (i32)across_warps(team, FOLD_SUM, value, LANE / WARP_SIZE);
}

/* Who runs a propagator. Always a constant, so that one source gives both forms. */
typedef enum { ALONE, TOGETHER } Crew;

#define FOR_CREW(crew, index, first, end)                                                          \
    ROLLED_FOR(i32 index = (i32)(first) + (crew == TOGETHER ? LANE : 0); index < (end);            \
               index += crew == TOGETHER ? TEAM_SIZE : 1)

INLINE bool crew_leads(Crew crew) { return crew == ALONE || LANE == 0; }

/* Separates reads that all lanes must agree on from writes. */
INLINE void crew_sync(Crew crew) {
    if (crew == TOGETHER)
        team_sync();
}

INLINE i64 crew_sum(Team *team, Crew crew, i64 value) {
    return crew == TOGETHER ? team_fold(team, FOLD_SUM, value) : value;
}

INLINE i32 crew_count(Team *team, Crew crew, i32 value) {
    return crew == TOGETHER ? team_count(team, value) : value;
}

INLINE word crew_min(Team *team, Crew crew, word value) {
    return crew == TOGETHER ? team_min(team, value) : value;
}

INLINE word crew_max(Team *team, Crew crew, word value) { return -crew_min(team, crew, -value); }

INLINE u32 crew_or(Team *team, Crew crew, u32 bits) {
    return crew == TOGETHER ? team_or(team, bits) : bits;
}
