/* permutation: each of n values is taken by one of n items
 *
 * Method       Stands beside an all_different that has no value to spare. For 32 values at a time,
 *              finds those that no item can take, and those that only one can.
 * Consistency  A value that one item alone can take is assigned to it.
 * Wakes on     Any change.
 * Cost         O(n) for each 32 of the range of values.
 * Reason       The value is absent from the other items.
 */

/* A detail is the value's position, times n + 1, plus the item's position, or n for none. */
INLINE word permutation_detail(global const Permutation *record, i32 value, word item) {
    return LEARNING ? value * (record->count + 1) + item : 0;
}

INLINE void propagate_permutation(Team *team, global const Permutation *record) {
    global const View *items = AFTER(View, record);
    i32 count = (i32)record->count;
    ROLLED_FOR(i32 start = 0; start < record->parts * BITS_PER_PART; start += BITS_PER_PART) {
        word least = record->least + start;
        if (LANE == 0)
            team->counter = 0;
        team_sync();
        u32 once = 0, settled = 0;
        FOR_LANES(at, count) {
            u32 bits = window(team, items[at], least);
            settled |= is_fixed(team, items[at]) ? bits : once & bits;
            once |= bits;
        }
        i32 by_others;
        common_or(by_others, &team->counter, (i32)once);
        settled = team_or(team, settled | (once & (u32)by_others));
        u32 all = (u32)team->image[record->values + start / BITS_PER_PART];
        u32 missing = all & ~team_or(team, once);
        if (missing && LANE == 0)
            fail(team, permutation_detail(record, start + lowest_bit(missing), count));
        if (!(all & ~settled))
            continue;
        FOR_LANES(at, count) {
            u32 own = window(team, items[at], least) & all & ~settled;
            if (own)
                assign(team, items[at], least + lowest_bit(own),
                       permutation_detail(record, start + lowest_bit(own), at));
        }
    }
}

#if LEARNING
static void explain_permutation(const Inquiry *inquiry, const Permutation *record) {
    word value = record->least + inquiry->detail / (record->count + 1);
    for (i32 at = 0; at < record->count; at++)
        if (at != inquiry->detail % (record->count + 1))
            cite_absent(inquiry, AFTER(View, record)[at], value);
}
#endif
