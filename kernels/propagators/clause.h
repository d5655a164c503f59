/* clause: at least one literal is true
 *
 * Method       Scans until it has seen a true literal or two undecided ones.
 * Consistency  Domain.
 * Wakes on     A literal becoming false.
 * Cost         O(n), in one lane.
 * Reason       The other literals are false.
 */

INLINE void propagate_clause(Team *team, global const Clause *clause) {
    global const word *literals = AFTER(word, clause);
    i32 last = LITERAL_FALSE;
    ROLLED_FOR(i32 at = 0; at < clause->count; at++) {
        word literal = literals[at];
        if (is_false(team, literal))
            continue;
        if (last != LITERAL_FALSE || is_true(team, literal))
            return;
        last = (i32)literal;
    }
    make_true(team, last, last);
}

#if LEARNING
static void explain_clause(const Inquiry *inquiry, const Clause *clause) {
    const word *literals = AFTER(word, clause);
    for (i32 at = 0; at < clause->count; at++)
        if (literals[at] != inquiry->detail)
            cite_true(inquiry, literals[at] ^ 1);
}
#endif
