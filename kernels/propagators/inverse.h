/* inverse: x[i] = j <-> y[j] = i
 *
 * Method       Each item of both arrays has a record, which mirrors its domain into the other.
 * Consistency  Domain on each of the equivalences with bitmaps, else bounds.
 * Wakes on     Any change of its item.
 * Cost         O(n).
 * Reason       The mirrored fact.
 */

/* A detail is the position of the other item that was pruned, or one of these. */
enum { INVERSE_TAKEN = -1, INVERSE_UNMIRRORED = -2 };

INLINE void propagate_inverse(Team *team, global const Inverse *record, Crew crew) {
    global const View *others = IN_IMAGE(team, View, record->others);
    View item = record->item;
    word value = lower(team, item), position = record->position;
    if (value == upper(team, item) && crew_leads(crew))
        assign(team, others[value], position, INVERSE_TAKEN);
    /* Without a bitmap, a value that its mirror has ruled out stays until it is a bound. */
    for (i32 side = 0; side < 2 && crew_leads(crew) && !has_bitmap(team, item); side++) {
        word end = side ? upper(team, item) : value;
        if (!contains(team, others[end], position))
            remove_value(team, item, end, INVERSE_UNMIRRORED);
    }
    ROLLED_FOR(i32 start = 0; start < record->count; start += BITS_PER_PART) {
        u32 present = window(team, item, start);
        if (!~present)
            continue;
        FOR_CREW(crew, at, start, smaller(start + BITS_PER_PART, record->count))
            if (!(present >> (at - start) & 1))
                remove_value(team, others[at], position, at);
    }
}

#if LEARNING
static void explain_inverse(const Inquiry *inquiry, const Inverse *record) {
    if (inquiry->detail == INVERSE_TAKEN)
        cite_bounds(inquiry, record->item);
    else if (inquiry->detail == INVERSE_UNMIRRORED)
        cite_absent(
            inquiry,
            IN_IMAGE(inquiry->team, View, record->others)[needed_value(inquiry, record->item)],
            record->position);
    else
        cite_absent(inquiry, record->item, inquiry->detail);
}
#endif
