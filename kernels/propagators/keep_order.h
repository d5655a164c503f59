/* keep_order: the tasks of a resource that a time window does not free stay in their order
 *
 * Method       Not a constraint of the model: it acts only within such a neighbourhood, on the
 *              links that the team chose from its solution.
 * Consistency  Bounds on each link.
 * Wakes on     The bounds of a start.
 * Cost         O(n).
 * Reason       The link's other two bounds. It holds only within the neighbourhood.
 */

/* The two tasks of a link, of which each task has two. Either may be -1. */
INLINE Link linked_tasks(Team *team, global const KeepOrder *record, word number) {
    Link link = IN_MEMORY(team, Link, links)[record->first_link + number / 2];
    return number & 1 ? (Link){number / 2, link.later} : (Link){link.earlier, number / 2};
}

INLINE void propagate_keep_order(Team *team, global const KeepOrder *record) {
    if (!team->keeps_order)
        return;
    global const Span *tasks = AFTER(Span, record);
    FOR_LANES(at, 2 * record->count) {
        Link link = linked_tasks(team, record, at);
        if (link.earlier >= 0 && link.later >= 0)
            enforce_precedes(team, tasks[link.earlier], tasks[link.later].start,
                             at * PRECEDES_RULES);
    }
}

#if LEARNING
static void explain_keep_order(const Inquiry *inquiry, const KeepOrder *record) {
    Link link = linked_tasks(inquiry->team, record, inquiry->detail / PRECEDES_RULES);
    Span first = AFTER(Span, record)[link.earlier];
    View second = AFTER(Span, record)[link.later].start;
    word rule = inquiry->detail % PRECEDES_RULES, length = past_lower(inquiry, first.length);
    if (rule == PRECEDES_LENGTH) {
        cite_lower(inquiry, first.start);
        cite_upper(inquiry, second);
        return;
    }
    cite_at_least(inquiry, first.length, length);
    if (rule == PRECEDES_SECOND)
        cite_at_least(inquiry, first.start, needed_value(inquiry, second) - length);
    else
        cite_at_most(inquiry, second, needed_value(inquiry, first.start) + length);
}
#endif
