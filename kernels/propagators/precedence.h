/* precedence: guard -> x + y <= limit, where x and y are variables or their negations
 *
 * Method       A sum of two unit terms, or of one and the zero variable, without the loops.
 * Consistency  Bounds.
 * Wakes on     The lower bounds of x and y, and the guard becoming true.
 * Cost         O(1).
 * Reason       The guard, and no more of the other term's bound than is needed.
 */

enum { PRECEDENCE_FIRST, PRECEDENCE_SECOND, PRECEDENCE_GUARD };

INLINE void propagate_precedence(Team *team, global const Precedence *record) {
    View first = plain(record->first), second = plain(record->second);
    word room_for_first = record->limit - lower(team, second);
    if (is_true(team, record->guard)) {
        at_most(team, first, room_for_first, PRECEDENCE_FIRST);
        at_most(team, second, record->limit - lower(team, first), PRECEDENCE_SECOND);
    } else if (lower(team, first) > room_for_first) {
        make_false(team, record->guard, PRECEDENCE_GUARD);
    }
}

#if LEARNING
static void explain_precedence(const Inquiry *inquiry, const Precedence *record) {
    View first = plain(record->first), second = plain(record->second);
    if (inquiry->detail != PRECEDENCE_GUARD) {
        cite_true(inquiry, record->guard);
        View other = inquiry->detail == PRECEDENCE_FIRST ? second : first;
        cite_at_least(inquiry, other, record->limit + inquiry->needed.value);
        return;
    }
    /* The slack goes to the bound that moved last, which may then be cited from an earlier time. */
    bool first_is_later = past_entry(inquiry, first.bound) > past_entry(inquiry, second.bound);
    View later = first_is_later ? first : second, earlier = first_is_later ? second : first;
    word eased =
        larger(record->limit + 1 - past_lower(inquiry, earlier), root_lower(inquiry, later));
    cite_at_least(inquiry, later, eased);
    cite_at_least(inquiry, earlier, record->limit + 1 - eased);
}
#endif
