/* circuit: the successors form one cycle; if partial, the nodes outside it are self-loops
 *
 * Method       A chain of fixed successors may not close while a node outside it must be visited
 *              (Caseau and Laburthe, ICLP 1997). Once a cycle has closed, all other nodes loop.
 * Consistency  Those two rules.
 * Wakes on     A successor becoming fixed, or losing its self-loop; without a bitmap, any bound.
 * Cost         O(n).
 * Reason       The chain and one node outside it, or the cycle.
 * Assumes      An all_different on the successors has run, as it is cheaper.
 */

typedef struct {
    word next; /* -1 unless fixed to another node. */
    word required;
    word entered;
    word reached;
} Node;

INLINE void forbid_closing(Team *team, global const Circuit *record, i32 start, i32 required) {
    global Node *nodes = IN_MEMORY(team, Node, scratch);
    word end = start;
    for (; nodes[end].next >= 0 && !nodes[end].reached; end = nodes[end].next) {
        nodes[end].reached = true;
        required -= (i32)nodes[end].required;
    }
    if (required > nodes[end].required)
        remove_value(team, AFTER(View, record)[end], start, end);
}

OUTLINED void propagate_circuit(Team *team, global const Circuit *record) {
    global const View *successors = AFTER(View, record);
    global Node *nodes = IN_MEMORY(team, Node, scratch);
    i32 count = (i32)record->count, required = 0;
    FOR_LANES(at, count) {
        bool moves_on = !record->partial || !contains(team, successors[at], at);
        word next = moves_on && is_fixed(team, successors[at]) ? lower(team, successors[at]) : -1;
        nodes[at] = (Node){next, moves_on, false, false};
        required += moves_on;
    }
    required = team_count(team, required);
    team_sync();
    FOR_LANES(at, count)
        if (nodes[at].next >= 0)
            nodes[nodes[at].next].entered = true;
    team_sync();
    FOR_LANES(at, count)
        if (nodes[at].next >= 0 && !nodes[at].entered)
            forbid_closing(team, record, at, required);
    team_sync();
    /* A node that no chain reached lies on a cycle. */
    word member = count;
    FOR_LANES(at, count)
        if (nodes[at].next >= 0 && !nodes[at].reached)
            member = smaller(member, at);
    member = team_min(team, member);
    if (member == count)
        return;
    if (LANE == 0)
        for (word at = member; nodes[at].entered; at = nodes[at].next)
            nodes[at].entered = false;
    team_sync();
    FOR_LANES(at, count)
        if (nodes[at].next < 0 || nodes[at].entered || nodes[at].reached)
            assign(team, successors[at], at, -1 - member);
}

#if LEARNING
static void explain_circuit(const Inquiry *inquiry, const Circuit *record) {
    const View *successors = AFTER(View, record);
    Node *nodes = IN_MEMORY(inquiry->team, Node, scratch);
    bool closed = inquiry->detail < 0;
    word end = closed ? -1 - inquiry->detail : inquiry->detail;
    word node = closed ? end : needed_value(inquiry, successors[end]);
    for (i32 at = 0; at < record->count; at++)
        nodes[at].reached = at == end;
    do {
        nodes[node].reached = true;
        cite_bounds(inquiry, successors[node]);
        node = past_lower(inquiry, successors[node]);
    } while (node != end);
    if (closed || !record->partial)
        return;
    node = 0;
    while (nodes[node].reached || past_contains(inquiry, successors[node], node))
        node++;
    cite_absent(inquiry, successors[node], node);
}
#endif
