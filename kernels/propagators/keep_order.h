/* keep_order: the tasks of a resource that a time window does not free stay in their order
 *
 * Method       Not a constraint of the model: it acts only within such a neighbourhood, on the
 *              links that the team chose from its solution.
 * Consistency  Bounds on each link.
 * Wakes on     The bounds of a start.
 * Cost         O(n).
 * Reason       None: learning does without it.
 */

INLINE void propagate_keep_order(Team *team, global const KeepOrder *record) {
    if (!team->keeps_order)
        return;
    global const Span *tasks = AFTER(Span, record);
    global const Link *links = IN_MEMORY(team, Link, links) + record->first_link;
    FOR_LANES(at, 2 * record->count) {
        Link link = links[at / 2];
        word first = at & 1 ? at / 2 : link.earlier, second = at & 1 ? link.later : at / 2;
        if (first >= 0 && second >= 0)
            enforce_precedes(team, tasks[first], tasks[second].start);
    }
}
