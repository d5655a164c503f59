/* count: n is the number of items with x[i] - s in a constant set
 *
 * Method       n lies between the items that must count and those that may. At either end, the
 *              undecided items are decided.
 * Consistency  Domain for the items (with bitmaps) and bounds for n, once s is fixed and if no
 *              variable repeats. Before that, only the upper bound of n.
 * Wakes on     The bounds of n and s. For one constant value, an item losing or taking it; else
 *              any change of an item.
 * Cost         O(items) for a set that spans at most 32 values, else times its ranges.
 * Reason       None: learning gets a sum of Booleans instead.
 */

typedef enum { COUNTS_NEVER, COUNTS_MAYBE, COUNTS_SURELY } Counts;

OUTLINED Counts counts_by_ranges(Team *team, global const Count *record, View item, Range shift) {
    global const RangeList *inside = IN_IMAGE(team, RangeList, record->inside);
    if (inside->count == 0)
        return COUNTS_NEVER;
    Range hull = {AFTER(Range, inside)[0].low, AFTER(Range, inside)[inside->count - 1].high};
    if (shift.low < shift.high) {
        bool near = lower(team, item) - shift.high <= hull.high &&
                    upper(team, item) - shift.low >= hull.low;
        return near ? COUNTS_MAYBE : COUNTS_NEVER;
    }
    item = shifted(item, -shift.low);
    if (!meets(team, item, inside))
        return COUNTS_NEVER;
    return meets(team, item, IN_IMAGE(team, RangeList, record->outside)) ? COUNTS_MAYBE
                                                                         : COUNTS_SURELY;
}

/* `bits` are the counted values from `least` on. */
INLINE Counts counts_by_bits(Team *team, View item, word least, u32 bits) {
    word low = lower(team, item) - least, high = upper(team, item) - least;
    if (high < 0 || low >= BITS_PER_PART)
        return COUNTS_NEVER;
    if (low >= high)
        return low == high && bits >> low & 1 ? COUNTS_SURELY : COUNTS_NEVER;
    if (bits == 1)
        return low > 0 || is_hole(team, item, least) ? COUNTS_NEVER : COUNTS_MAYBE;
    u32 present = window(team, item, least);
    if (!(present & bits))
        return COUNTS_NEVER;
    return present & ~bits || low < 0 || high >= BITS_PER_PART ? COUNTS_MAYBE : COUNTS_SURELY;
}

INLINE Counts counts(Team *team, global const Count *record, View item, Range shift) {
    if (record->bits && shift.low == shift.high)
        return counts_by_bits(team, item, record->least + shift.low, (u32)record->bits);
    return counts_by_ranges(team, record, item, shift);
}

/* Makes an undecided item, already shifted, count or not. */
OUTLINED void decide_item(Team *team, global const Count *record, View item, bool counted) {
    if (record->bits == 1 && counted)
        assign(team, item, record->least, 0);
    else if (record->bits == 1)
        remove_value(team, item, record->least, 0);
    else
        restrict_to(team, item,
                    IN_IMAGE(team, RangeList, counted ? record->inside : record->outside), 0);
}

INLINE void propagate_count(Team *team, global const Count *record, Crew crew) {
    global const View *items = AFTER(View, record);
    Range shift = {lower(team, record->shift), upper(team, record->shift)};
    Range total = {lower(team, record->total), upper(team, record->total)};
    i32 count = (i32)record->count, sure = 0, possible = 0;
    FOR_CREW(crew, at, 0, count) {
        Counts state = counts(team, record, items[at], shift);
        sure += state == COUNTS_SURELY;
        possible += state != COUNTS_NEVER;
    }
    sure = crew_count(team, crew, sure);
    possible = crew_count(team, crew, possible);
    if (sure < possible && shift.low == shift.high && (total.high == sure || total.low == possible))
        FOR_CREW(crew, at, 0, count)
            if (counts(team, record, items[at], shift) == COUNTS_MAYBE)
                decide_item(team, record, shifted(items[at], -shift.low), total.high != sure);
    if (crew_leads(crew)) {
        at_least(team, record->total, sure, 0);
        at_most(team, record->total, possible, 0);
    }
}
