/* Passes the changes of a move on through the graph, touching only what they affect (Michel and
 * Van Hentenryck, "Localizer", Constraints 2000). Nodes on a cycle go round until they rest. */

INLINE i32 input_count(const Lane *lane, global const Node *node) {
    return (i32)lane->image[node->inputs];
}

#define INPUTS(lane, type, node) AT(lane, type, (node)->inputs + 1)

INLINE word argument_value(const Lane *lane, global const Argument *argument) {
    return argument->offset + argument->coefficient * value_of(lane, argument->node);
}

/* WALK_LIMIT, which lies outside all bounds, where it is undefined or too large. */
OUTLINED word bounded_power(word base, word exponent) {
    if (magnitude(base) == 1)
        return exponent % 2 ? base : 1;
    if (base == 0 || exponent < 0)
        return base == 0 && exponent < 0 ? WALK_LIMIT : exponent == 0;
    word result = 1;
    ROLLED_FOR(; exponent > 0; exponent--) {
        if (magnitude(result) > WALK_LIMIT / magnitude(base))
            return WALK_LIMIT;
        result *= base;
    }
    return result;
}

INLINE word stops_off_cycle(const Lane *lane, global const Node *node) {
    global const Argument *successors = INPUTS(lane, Argument, node);
    i32 wanted = 0, start = 0;
    ROLLED_FOR(i32 stop = 0; stop < input_count(lane, node); stop++)
        if (!node->first || argument_value(lane, successors + stop) != stop)
            start = wanted++ ? start : stop;
    i32 stop = start;
    ROLLED_FOR(i32 length = 1; length <= wanted; length++)
        if ((stop = (i32)argument_value(lane, successors + stop)) == start)
            return wanted - length;
    return wanted;
}

INLINE global const Argument *selected(const Lane *lane, global const Node *element) {
    return INPUTS(lane, Argument, element) + (value_of(lane, element->first) - element->last);
}

INLINE word gather(Lane *lane, global const Node *node) {
    global const Argument *arguments = INPUTS(lane, Argument, node);
    if (node->function == FUNCTION_ELEMENT)
        return argument_value(lane, selected(lane, node));
    i32 count = input_count(lane, node);
    lane->work += count / 2;
    word first = argument_value(lane, arguments);
    switch (node->function) {
    case FUNCTION_PRODUCT: return first * argument_value(lane, arguments + 1);
    case FUNCTION_POWER: return bounded_power(first, argument_value(lane, arguments + 1));
    case FUNCTION_SUBTOURS: return stops_off_cycle(lane, node);
    default:
        ROLLED_FOR(i32 at = 1; at < count; at++)
            first = larger(first, argument_value(lane, arguments + at));
        return first;
    }
}

/* For a reader without Summands: the node that must gather its arguments again, or -1. */
INLINE word affected(const Lane *lane, Reader reader, word before, word after) {
    global const Node *node = lane->nodes + reader.node;
    switch (node->function) {
    case FUNCTION_MEMBER:
    case FUNCTION_PREDECESSOR: return lane->image[reader.detail + sum_of(lane, reader.node)];
    case FUNCTION_ELEMENT:
        return value_of(lane, node->first) == reader.detail || reader.detail == ANY_VALUE
                   ? reader.node
                   : -1;
    case FUNCTION_MAXIMUM: {
        Argument argument = *AT(lane, Argument, reader.detail);
        word greatest = sum_of(lane, reader.node) - argument.offset;
        bool matters =
            argument.coefficient * after > greatest || argument.coefficient * before == greatest;
        return matters ? reader.node : -1;
    }
    default: return reader.node;
    }
}

INLINE bool has_summands(word function) {
    return function >= FUNCTION_SUM && function <= FUNCTION_LOOKUP;
}

/* A node has three lists: the readers of its value, of the one it left, and of the one it took. */
INLINE void tell_readers(Lane *lane, global const Node *node, word before, word after) {
    ROLLED_FOR(i32 list = 0; list < (node->by_value ? 3 : 1); list++) {
        word at = node->readers, end = node[1].readers, change = after - before;
        if (list > 0) {
            word entry = node->by_value + (list == 1 ? before : after) - node->low;
            at = lane->image[entry], end = lane->image[entry + 1], change = list == 1 ? -1 : 1;
        }
        lane->work += (i32)(end - at) / 2;
        ROLLED_FOR(; at < end; at += sizeof(Reader) / sizeof(word)) {
            Reader reader = *AT(lane, Reader, at);
            word other;
            if (has_summands(lane->nodes[reader.node].function))
                set_sum(lane, reader.node, sum_of(lane, reader.node) + reader.detail * change);
            else if ((other = affected(lane, reader, before, after)) >= 0)
                enqueue_node(lane, other);
        }
    }
}

OUTLINED_ON_GPU void evaluate(Lane *lane) {
    while (lane->queued > 0 && !lane->failed) {
        word number = dequeue_node(lane);
        global const Node *node = lane->nodes + number;
        lane->work += 2;
        /* Of several entries for one node, the last does the work. */
        if (lane->queued > 0 && lane->heap[0] == number)
            continue;
        if (node->function >= FUNCTION_MAXIMUM)
            set_sum(lane, number, gather(lane, node));
        Cell cell = OWN(lane->cells, number);
        word value = value_for(lane, node, cell.sum);
        if (value != cell.value && note_change(lane, 2 * number + 1, cell.value)) {
            OWN(lane->cells, number).value = value;
            tell_readers(lane, node, cell.value, value);
        }
    }
}
