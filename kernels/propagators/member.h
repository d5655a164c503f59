/* member: guard -> x in S, for a constant set S
 *
 * Consistency  Domain with a bitmap, else bounds.
 * Wakes on     The guard becoming true, and any change of x.
 * Cost         O(log n) in the ranges of S without a bitmap, O(n) with one.
 * Reason       The guard and the gap that a bound lay in; or that x has no value of S.
 */

enum { MEMBER_ITEM, MEMBER_GUARD };

INLINE void propagate_member(Team *team, global const Member *record) {
    global const RangeList *allowed = IN_IMAGE(team, RangeList, record->allowed);
    if (is_false(team, record->guard))
        return;
    if (!meets(team, record->item, allowed))
        make_false(team, record->guard, MEMBER_GUARD);
    else if (is_true(team, record->guard))
        restrict_to(team, record->item, allowed, MEMBER_ITEM);
}

#if LEARNING
static void explain_member(const Inquiry *inquiry, const Member *record) {
    const RangeList *allowed = IN_IMAGE(inquiry->team, RangeList, record->allowed);
    View item = record->item;
    word low = -BEYOND, high = BEYOND; /* The listed values between these were absent. */
    if (inquiry->detail == MEMBER_ITEM) {
        cite_true(inquiry, record->guard);
        if (needs_removal(inquiry))
            return;
        if (needs_lower(inquiry, item))
            high = needed_value(inquiry, item) - 1;
        else
            low = needed_value(inquiry, item) + 1;
    }
    const Range *ranges = AFTER(Range, allowed);
    /* A bound that excludes one range excludes all beyond it. */
    i32 first = range_reaching(allowed, larger(low, past_lower(inquiry, item)));
    i32 last = range_reaching(allowed, smaller(high, past_upper(inquiry, item)));
    for (i32 at = first - (first > 0); at <= last + 1 && at < allowed->count; at++)
        if (ranges[at].high >= low && ranges[at].low <= high)
            cite_absent_between(inquiry, item, larger(ranges[at].low, low),
                                smaller(ranges[at].high, high));
}
#endif
