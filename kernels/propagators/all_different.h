/* all_different: no value outside a constant set is taken twice
 *
 * Method       Each item has a record, which removes its value from the others once it is fixed.
 *              In a short array it has several, so that the lanes share the others without a queue.
 *              An item without a bitmap can only lose a value at a bound, so it looks at the
 *              others when one moves. Bounds reasoning is edge_finding on tasks of length 1.
 * Consistency  Value; without a bitmap, at the bounds.
 * Wakes on     Its item becoming fixed; without a bitmap, any bound of it.
 * Cost         O(n) for each such change.
 * Reason       The fixed item's value.
 */

INLINE void propagate_all_different(Team *team, global const AllDifferent *record, Crew crew) {
    global const View *items = IN_IMAGE(team, View, record->items);
    View own = items[record->position];
    word value = lower(team, own);
    i32 position = (i32)record->position, first = (i32)record->first, end = (i32)record->end;
    global const RangeList *except = IN_IMAGE(team, RangeList, record->except);
    if (value != upper(team, own)) {
        if (has_bitmap(team, own))
            return;
        FOR_CREW(crew, at, first, end) {
            word taken = lower(team, items[at]);
            if (at != position && taken == upper(team, items[at]) && !lists(except, taken))
                remove_value(team, own, taken, at);
        }
    } else if (!lists(except, value)) {
        FOR_CREW(crew, at, first, end)
            if (at != position)
                remove_value(team, items[at], value, position);
    }
}

#if LEARNING
static void explain_all_different(const Inquiry *inquiry, const AllDifferent *record) {
    cite_bounds(inquiry, IN_IMAGE(inquiry->team, View, record->items)[inquiry->detail]);
}
#endif
