/* apart: any two boxes are apart on some axis; disjunctive has one axis, and diffn two
 *
 * Method       Each box has a record, which compares it with every other. If a pair has one way
 *              left to be apart, that way is enforced. Unless strict, a box whose side may be 0
 *              is left alone.
 * Consistency  Bounds on each pair that has one way left.
 * Wakes on     Any bound of its box.
 * Cost         O(n) for each changed box.
 * Reason       None: learning gets a Boolean for each way instead.
 */

INLINE bool may_vanish(Team *team, global const Span *box, i32 axes) {
    ROLLED_FOR(i32 axis = 0; axis < axes; axis++)
        if (lower(team, box[axis].length) <= 0 && upper(team, box[axis].length) >= 0)
            return true;
    return false;
}

INLINE bool may_precede(Team *team, global const Span *first, global const Span *second) {
    return lower(team, first->start) + lower(team, first->length) <= upper(team, second->start);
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
    FOR_CREW(crew, at, 0, record->count) {
        global const Span *other = spans + at * axes, *first = own, *second = other;
        if (other == own || (!record->strict && may_vanish(team, other, axes)))
            continue;
        i32 ways = 0;
        ROLLED_FOR(i32 way = 0; way < 2 * axes && ways < 2; way++) {
            global const Span *one = (way & 1 ? other : own) + way / 2,
                              *two = (way & 1 ? own : other) + way / 2;
            if (may_precede(team, one, two)) {
                ways++;
                first = one;
                second = two;
            }
        }
        /* With no way left, enforcing any fails. */
        if (ways < 2)
            enforce_precedes(team, *first, second->start, 0);
    }
}
