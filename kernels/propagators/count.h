/* count: n is the number of items with x[i] - s in a constant set
 *
 * Method       n lies between the items that must count and those that may. At either end, the
 *              undecided items are decided.
 * Consistency  Domain for the items (with bitmaps) and bounds for n, once s is fixed and if no
 *              variable repeats. Before that, only the upper bound of n.
 * Wakes on     The bounds of n and s. For one constant value, an item losing or taking it; else
 *              any change of an item.
 * Cost         O(items * ranges of the set).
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

INLINE Counts counts(Team *team, global const Count *record, View item, Range shift) {
    u32 bits = (u32)record->bits;
    if (!bits || shift.low < shift.high)
        return counts_by_ranges(team, record, item, shift);
    word least = record->least + shift.low, low = lower(team, item), high = upper(team, item);
    if (low == high || bits == 1) {
        word value = low == high ? low : least;
        if (!(bits & bits_between(value - least, value - least)) || !contains(team, item, value))
            return COUNTS_NEVER;
        return low == high ? COUNTS_SURELY : COUNTS_MAYBE;
    }
    u32 present = window(team, item, least);
    if (!(present & bits))
        return COUNTS_NEVER;
    bool strays = present & ~bits || low < least || high >= least + BITS_PER_PART;
    return strays ? COUNTS_MAYBE : COUNTS_SURELY;
}

INLINE void propagate_count(Team *team, global const Count *record, Crew crew) {
    global const View *items = AFTER(View, record);
    Range shift = {lower(team, record->shift), upper(team, record->shift)};
    Range total = {lower(team, record->total), upper(team, record->total)};
    i32 sure = 0, possible = 0;
    FOR_CREW(crew, at, 0, record->count) {
        Counts state = counts(team, record, items[at], shift);
        sure += state == COUNTS_SURELY;
        possible += state != COUNTS_NEVER;
    }
    sure = crew_count(team, crew, sure);
    possible = crew_count(team, crew, possible);
    if (sure < possible && shift.low == shift.high &&
        (total.high == sure || total.low == possible)) {
        word kept = total.high == sure ? record->outside : record->inside;
        FOR_CREW(crew, at, 0, record->count)
            if (counts(team, record, items[at], shift) == COUNTS_MAYBE)
                restrict_to(team, shifted(items[at], -shift.low), IN_IMAGE(team, RangeList, kept),
                            0);
    }
    if (crew_leads(crew)) {
        at_least(team, record->total, sure, 0);
        at_most(team, record->total, possible, 0);
    }
}
