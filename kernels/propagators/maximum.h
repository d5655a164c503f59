/* maximum: m <= max(x[0], ..., x[n-1]); a precedence for each x[i] <= m stands beside it
 *
 * Method       m is at most the greatest upper bound. If only one item can reach m, it must.
 * Consistency  Bounds, together with those precedences.
 * Wakes on     The upper bound of an item, and the lower bound of m.
 * Cost         O(n).
 * Reason       That the other items fall short.
 */

#define MAXIMUM_RESULT -1

INLINE void propagate_maximum(Team *team, global const Maximum *record, Crew crew) {
    global const View *items = AFTER(View, record);
    word needed = lower(team, record->result), greatest = -BEYOND;
    i32 able = 0, own = 0;
    FOR_CREW(crew, at, 0, record->count) {
        word high = upper(team, items[at]);
        greatest = larger(greatest, high);
        if (high >= needed) {
            able++;
            own = at;
        }
    }
    greatest = crew_max(team, crew, greatest);
    if (crew_count(team, crew, able) == 1 && able)
        at_least(team, items[own], needed, own);
    if (crew_leads(crew))
        at_most(team, record->result, greatest, MAXIMUM_RESULT);
}

#if LEARNING
static void explain_maximum(const Inquiry *inquiry, const Maximum *record) {
    const View *items = AFTER(View, record);
    word pruned = inquiry->detail, limit;
    if (pruned == MAXIMUM_RESULT) {
        limit = needed_value(inquiry, record->result);
    } else {
        limit = needed_value(inquiry, items[pruned]) - 1;
        for (i32 at = 0; at < record->count; at++)
            if (at != pruned)
                limit = larger(limit, past_upper(inquiry, items[at]));
        cite_at_least(inquiry, record->result, limit + 1);
    }
    for (i32 at = 0; at < record->count; at++)
        if (at != pruned)
            cite_at_most(inquiry, items[at], limit);
}
#endif
