/* apart: any two boxes are apart on some axis; disjunctive has one axis, and diffn two
 *
 * Method       Each box has a record, which compares it with every other. If a pair has one way
 *              left to be apart, that way is enforced. Unless strict, a box whose side may be 0
 *              is left alone.
 * Consistency  Bounds on each pair that has one way left.
 * Wakes on     Any bound of its box.
 * Cost         O(n) for each changed box.
 * Reason       None: learning gets a Boolean for each way instead.
 * Assumes      There are at most two axes.
 */

INLINE bool may_vanish(Team *team, global const Span *box, i32 axes) {
    ROLLED_FOR(i32 axis = 0; axis < axes; axis++)
        if (lower(team, box[axis].length) <= 0 && upper(team, box[axis].length) >= 0)
            return true;
    return false;
}

/* Where a span may end at the earliest, and start at the latest. */
typedef struct {
    word end;
    word start;
} Reach;

INLINE Reach reach_of(Team *team, Span span) {
    return (Reach){lower(team, span.start) + lower(team, span.length), upper(team, span.start)};
}

/* A bit for each of the two that may come first. */
INLINE u32 orders_of(Reach own, Reach other) {
    return (own.end <= other.start) + 2u * (other.end <= own.start);
}

enum { PRECEDES_SECOND, PRECEDES_FIRST, PRECEDES_LENGTH, PRECEDES_RULES };

OUTLINED void enforce_precedes(Team *team, Span first, View second_start, word detail) {
    word start = lower(team, first.start), length = lower(team, first.length),
         limit = upper(team, second_start);
    at_least(team, second_start, start + length, detail + PRECEDES_SECOND);
    at_most(team, first.start, limit - length, detail + PRECEDES_FIRST);
    at_most(team, first.length, limit - start, detail + PRECEDES_LENGTH);
}

INLINE void propagate_apart(Team *team, global const Apart *record, Crew crew) {
    global const Span *spans = IN_IMAGE(team, Span, record->spans);
    i32 axes = (i32)record->axes;
    global const Span *own = spans + record->position * axes;
    if (!record->strict && may_vanish(team, own, axes))
        return;
    Reach first_axis = reach_of(team, own[0]), last_axis = reach_of(team, own[axes - 1]);
    FOR_CREW(crew, at, 0, record->count) {
        global const Span *other = spans + at * axes;
        u32 ways = orders_of(first_axis, reach_of(team, other[0]));
        if (axes > 1)
            ways |= orders_of(last_axis, reach_of(team, other[1])) << 2;
        if (ways & (ways - 1) || other == own || (!record->strict && may_vanish(team, other, axes)))
            continue;
        /* With no way left, enforcing any fails. */
        i32 way = ways ? lowest_bit(ways) : 0;
        Span before = (way & 1 ? other : own)[way / 2];
        View after = (way & 1 ? own : other)[way / 2].start;
        enforce_precedes(team, before, after, 0);
        /* Only one has changed, but a choice between them crashes Intel's GPU compiler. */
        first_axis = reach_of(team, own[0]);
        last_axis = reach_of(team, own[axes - 1]);
    }
}
