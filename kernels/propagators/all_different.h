/* all_different: no value outside a constant set is taken twice
 *
 * Method       Each item has a record, which removes its value from the others once it is fixed.
 *              Bounds reasoning is edge_finding on tasks of length 1.
 * Consistency  Value, with bitmaps.
 * Wakes on     Its item becoming fixed.
 * Cost         O(n) for each fixed item.
 * Reason       That item's value.
 */

INLINE void propagate_all_different(Team *team, global const AllDifferent *record, Crew crew) {
    global const View *items = IN_IMAGE(team, View, record->items);
    View own = items[record->position];
    word value = lower(team, own);
    if (value != upper(team, own) || lists(IN_IMAGE(team, RangeList, record->except), value))
        return;
    i32 position = (i32)record->position, count = (i32)record->count;
    FOR_CREW(crew, at, 0, count)
        if (at != position)
            remove_value(team, items[at], value, 0);
}

#if LEARNING
static void explain_all_different(const Inquiry *inquiry, const AllDifferent *record) {
    cite_bounds(inquiry, IN_IMAGE(inquiry->team, View, record->items)[record->position]);
}
#endif
