/* linear_not_equal: guard -> a[0]*x[0] + ... + a[n-1]*x[n-1] != c
 *
 * Method       Waits until at most one term is open.
 * Consistency  Domain with bitmaps, once the guard is true.
 * Wakes on     A term becoming fixed, and the guard becoming true.
 * Cost         O(n), in one lane.
 * Reason       The values of the other terms.
 */

INLINE void propagate_linear_not_equal(Team *team, global const Linear *record) {
    global const Term *terms = AFTER(Term, record);
    i64 rest = constant_of(record);
    i32 open = LINEAR_GUARD;
    ROLLED_FOR(i32 at = 0; at < record->count; at++) {
        word value = lower(team, plain(terms[at].bound));
        if (value == upper(team, plain(terms[at].bound)))
            rest -= (i64)terms[at].coefficient * value;
        else if (open == LINEAR_GUARD)
            open = at;
        else
            return;
    }
    if (open == LINEAR_GUARD) {
        if (rest == 0)
            make_false(team, record->guard, LINEAR_GUARD);
    } else if (is_true(team, record->guard) && rest % terms[open].coefficient == 0) {
        remove_value(team, plain(terms[open].bound), narrowed(rest / terms[open].coefficient),
                     open);
    }
}

#if LEARNING
static void explain_linear_not_equal(const Inquiry *inquiry, const Linear *record) {
    if (inquiry->detail != LINEAR_GUARD)
        cite_true(inquiry, record->guard);
    for (i32 at = 0; at < record->count; at++)
        if (at != inquiry->detail)
            cite_bounds(inquiry, plain(AFTER(Term, record)[at].bound));
}
#endif
