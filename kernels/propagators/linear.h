/* linear: guard -> a[0]*x[0] + ... + a[n-1]*x[n-1] <= c; an equation is two of these
 *
 * Method       The slack is c minus the least possible sum. A negative slack refutes the guard;
 *              otherwise no term may exceed its least value by more.
 * Consistency  Bounds. One run reaches its own fixpoint.
 * Wakes on     The lower bound of a term, and the guard becoming true.
 * Cost         O(n).
 * Reason       The other terms' lower bounds, eased by as much as the slack allows.
 * Assumes      Every a[i] is positive, no variable repeats, and all sums fit 63 bits.
 */

#define LINEAR_GUARD -1

INLINE i64 constant_of(global const Linear *record) {
    return (i64)((u64)(u32)record->constant_high << 32 | (u32)record->constant_low);
}

INLINE void propagate_linear(Team *team, global const Linear *record, Crew crew) {
    global const Term *terms = AFTER(Term, record);
    STORED const word *store = STORE(team);
    i32 count = (i32)record->count;
    if (is_false(team, record->guard))
        return;
    bool enforced = is_true(team, record->guard);
    i64 least = 0, widest = 0;
    FOR_CREW(crew, at, 0, count) {
        Term term = terms[at];
        word low = store[term.bound];
        least += (i64)term.coefficient * low;
        widest = larger_sum(widest, (i64)term.coefficient * (-store[term.bound ^ 1] - low));
    }
    i64 slack = constant_of(record) - crew_sum(team, crew, least);
    if (slack < 0) {
        if (crew_leads(crew))
            make_false(team, record->guard, LINEAR_GUARD);
    } else if (enforced && widest > slack) {
        FOR_CREW(crew, at, 0, count) {
            Term term = terms[at];
            word low = store[term.bound];
            if ((i64)term.coefficient * (-store[term.bound ^ 1] - low) <= slack)
                continue;
            /* A GPU takes far longer to divide 64 bits than 32. */
            i64 room = term.coefficient == 1      ? slack
                       : slack < term.coefficient ? 0
                       : slack >> 31 == 0         ? (u32)slack / (u32)term.coefficient
                                                  : slack / term.coefficient;
            at_most(team, plain(term.bound), low + (word)room, at);
        }
    }
}

#if LEARNING
static void explain_linear(const Inquiry *inquiry, const Linear *record) {
    const Team *team = inquiry->team;
    const Term *terms = AFTER(Term, record);
    word pruned = inquiry->detail;
    i64 spare = -constant_of(record) - 1;
    if (pruned != LINEAR_GUARD) {
        cite_true(inquiry, record->guard);
        spare += terms[pruned].coefficient * (1 - inquiry->needed.value);
    }
    for (i32 at = 0; at < record->count; at++)
        if (at != pruned)
            spare += terms[at].coefficient * past_slot(inquiry, terms[at].bound);
    for (i32 at = 0; at < record->count; at++) {
        if (at == pruned)
            continue;
        /* Easing a bound only helps as far as it reaches back to an earlier entry. */
        word entry = past_entry(inquiry, terms[at].bound);
        for (; entry != NO_ENTRY; entry = team->reasons[entry].previous) {
            i64 gain =
                terms[at].coefficient * (team->trail[entry].after - team->trail[entry].before);
            if (gain > spare)
                break;
            spare -= gain;
        }
        if (entry != NO_ENTRY)
            cite_at_least(inquiry, plain(terms[at].bound), team->trail[entry].after);
    }
}
#endif
