/* Domains against constant sets. */

/* The position of the first range that reaches `value`; the count if none does. */
OUTLINED i32 range_reaching(global const RangeList *list, word value) {
    i32 first = 0, end = (i32)list->count;
    while (first < end) {
        i32 middle = (first + end) / 2;
        if (AFTER(Range, list)[middle].high < value)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

INLINE bool lists(global const RangeList *list, word value) {
    i32 position = range_reaching(list, value);
    return position < list->count && AFTER(Range, list)[position].low <= value;
}

/* Whether the view can take a listed value. A bound on a hole is none, so a no never becomes a yes.
 */
OUTLINED bool meets(Team *team, View view, global const RangeList *list) {
    global const Range *ranges = AFTER(Range, list);
    word low = lower(team, view), high = upper(team, view);
    ROLLED_FOR(i32 at = range_reaching(list, low); at < list->count && ranges[at].low <= high; at++)
        if (next_value(team, view, ranges[at].low) <= smaller(ranges[at].high, high))
            return true;
    return false;
}

/* Removes the values that are not listed; without a bitmap, only those at the ends. */
OUTLINED void restrict_to(Team *team, View view, global const RangeList *list, word detail) {
    global const Range *ranges = AFTER(Range, list);
    word high = upper(team, view);
    i32 first = range_reaching(list, lower(team, view)), last = range_reaching(list, high);
    last -= last == list->count || ranges[last].low > high;
    if (first > last) {
        fail(team, detail);
        return;
    }
    at_least(team, view, ranges[first].low, detail);
    at_most(team, view, ranges[last].high, detail);
    if (!has_bitmap(team, view))
        return;
    Bitmap bitmap = bitmap_of(team, view);
    ROLLED_FOR(i32 at = first; at < last; at++) {
        i32 one = (i32)(to_variable(view, ranges[at].high + 1) - bitmap.base);
        i32 other = (i32)(to_variable(view, ranges[at + 1].low - 1) - bitmap.base);
        Bitmap gap = {bitmap.slot, bitmap.base, one < other ? one : other,
                      one < other ? other : one};
        FOR_PARTS(part, gap)
            remove_bits(team, gap, part, ~0u, detail);
    }
}
