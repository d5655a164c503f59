/* inverse: x[i] = j <-> y[j] = i
 *
 * Method       Each item of both arrays has a record, which mirrors its domain into the other array.
 * Consistency  Domain on each of the equivalences, with bitmaps.
 * Wakes on     Any change of its item.
 * Cost         O(n).
 * Reason       The mirrored fact.
 */

#define INVERSE_TAKEN -1

INLINE void propagate_inverse(Team *team, global const Inverse *record, Crew crew) {
    global const View *others = IN_IMAGE(team, View, record->others);
    View item = record->item;
    word value = lower(team, item), position = record->position;
    if (value == upper(team, item) && crew_leads(crew))
        assign(team, others[value], position, INVERSE_TAKEN);
    ROLLED for (i32 start = 0; start < record->count; start += BITS_PER_PART) {
        u32 present = window(team, item, start);
        FOR_CREW(crew, at, start, smaller(start + BITS_PER_PART, record->count))
            if (!(present >> (at - start) & 1))
                remove_value(team, others[at], position, at);
    }
}

#if LEARNING
static void explain_inverse(const Inquiry *inquiry, const Inverse *record) {
    if (inquiry->detail == INVERSE_TAKEN)
        cite_bounds(inquiry, record->item);
    else
        cite_absent(inquiry, record->item, inquiry->detail);
}
#endif
