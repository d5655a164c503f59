/* Finds an input to change so that a node comes nearer to a wanted value, by descending through
 * the graph (Niemetz, Preiner and Biere, CAV 2016). On a sum this is the jump of Luteberget and
 * Sartor's "Feasibility Jump" (2023). */

#define DEEPEST_DESCENT 48
/* Of the summands of a node, for one that can move. */
#define LONGEST_SCAN 1024
/* Indices that are compared by what they would select. */
#define INDICES_SAMPLED 6

/* `value` is raw, or ANY_VALUE for any change at all. `node` is -1 at a dead end. */
typedef struct {
    word node;
    word value;
} Wish;

INLINE word draw_between(Lane *lane, word low, word high) {
    u64 bits = (u64)draw(lane->team) << 32 | draw(lane->team);
    return low + (high - low < BEYOND >> 31 ? scaled((u32)bits, (i32)(high - low + 1))
                                            : (word)(bits % (u64)(high - low + 1)));
}

/* Every order of magnitude is as likely. */
INLINE word draw_step(Lane *lane, word span) {
    i32 bits = span >> 32 ? 32 + highest_bit((u32)(span >> 32)) : highest_bit((u32)span | 1);
    return draw_between(lane, 1, (word)1 << draw_below(lane->team, bits + 1));
}

/* Another value of the node: in a wide range, often a near one. */
OUTLINED word draw_other(Lane *lane, global const Node *node, word value) {
    word span = node->high - node->low;
    if (span < BITS_PER_PART || one_in(lane->team, 3)) {
        word other = draw_between(lane, node->low, larger(node->low, node->high - 1));
        return smaller(other + (other >= value), node->high);
    }
    bool rises = value == node->low || (value < node->high && one_in(lane->team, 2));
    word step = draw_step(lane, span);
    return clamped(rises ? value + step : value - step, node->low, node->high);
}

/* The first listed value that lies at or past `wanted`, seen from `value`. */
INLINE word listed_value(const Lane *lane, global const Node *node, word value, word wanted) {
    global const word *values = lane->image + node->first;
    i32 low = 0, high = (i32)node->last - 1;
    while (low < high) {
        i32 middle = (low + high) / 2;
        values[middle] < wanted ? (low = middle + 1) : (high = middle);
    }
    return values[low - (values[low] > wanted && wanted < value)];
}

INLINE void move_input(Lane *lane, Wish wish) {
    global const Node *node = lane->nodes + wish.node;
    word value = sum_of(lane, wish.node), wanted = wish.value;
    if (wanted == ANY_VALUE)
        wanted = node->first ? lane->image[node->first + draw_below(lane->team, (i32)node->last)]
                             : draw_other(lane, node, value);
    wanted = clamped(wanted, node->low, node->high);
    if (node->first)
        wanted = listed_value(lane, node, value, wanted);
    set_sum(lane, wish.node, wanted);
}

/* What one of the node's summands must become for its sum to `change`; with 0, in any way. */
INLINE Wish through_summands(Lane *lane, global const Node *node, word change) {
    i32 count = input_count(lane, node), at = draw_below(lane->team, count);
    ROLLED_FOR(i32 left = (i32)smaller(count, LONGEST_SCAN); left > 0; left--) {
        Summand summand = INPUTS(lane, Summand, node)[at];
        at = at + 1 < count ? at + 1 : 0;
        lane->work++;
        word value = value_of(lane, summand.node);
        bool rises = (change > 0) == (summand.coefficient > 0);
        if (summand.node == lane->moved || summand.node == WALK_HEADER(lane)->target)
            continue;
        if (summand.equals != ANY_VALUE) {
            if (change == 0 || rises == (value != summand.equals))
                return (Wish){summand.node, value == summand.equals ? ANY_VALUE : summand.equals};
            continue;
        }
        global const Node *input = lane->nodes + summand.node;
        if (change == 0)
            return (Wish){summand.node, ANY_VALUE};
        word room = rises ? input->high - value : value - input->low;
        if (room > 0) {
            word step =
                room == 1 ? 1 : (magnitude(change) - 1) / magnitude(summand.coefficient) + 1;
            return (Wish){summand.node,
                          rises ? value + smaller(step, room) : value - smaller(step, room)};
        }
    }
    return (Wish){-1, 0};
}

/* Of a few other values of an index, the one that selects what is nearest to `wanted`. */
INLINE Wish through_index(Lane *lane, word number, word wanted) {
    global const Node *node = lane->nodes + number;
    Summand index = {node->first, 1, ANY_VALUE};
    if (node->function == FUNCTION_LOOKUP)
        index = INPUTS(lane, Summand, node)[draw_below(lane->team, input_count(lane, node))];
    Wish best = {index.node, ANY_VALUE};
    word value = value_of(lane, index.node), least_miss = 2 * WALK_LIMIT;
    bool can_tell = wanted != ANY_VALUE && index.equals == ANY_VALUE;
    ROLLED_FOR(i32 left = can_tell ? INDICES_SAMPLED : 0; left > 0 && least_miss > 0; left--) {
        word other = draw_other(lane, lane->nodes + index.node, value);
        word result =
            node->function == FUNCTION_LOOKUP
                ? raw_value(lane, node, sum_of(lane, number) + index.coefficient * (other - value))
                : argument_value(lane, INPUTS(lane, Argument, node) + (other - node->last));
        lane->work += 2;
        if (magnitude(result - wanted) < least_miss)
            least_miss = magnitude(result - wanted), best.value = other;
    }
    return best;
}

INLINE Wish through_argument(global const Argument *argument, word wanted) {
    if (argument->coefficient == 0)
        return (Wish){-1, 0};
    return (Wish){argument->node, wanted == ANY_VALUE
                                      ? wanted
                                      : (wanted - argument->offset) / argument->coefficient};
}

/* By how much a sum must change to enter or leave a range; 0 if any change may do. */
INLINE word change_for_range(Lane *lane, global const Node *node, word sum) {
    if (sum < node->first || sum > node->last) {
        bool to_first =
            node->last == WALK_LIMIT || (node->first != -WALK_LIMIT && one_in(lane->team, 2));
        return (to_first ? node->first : node->last) - sum;
    }
    if (node->first == node->last && !one_in(lane->team, 8))
        return 0;
    bool downwards =
        node->last == WALK_LIMIT || (node->first != -WALK_LIMIT && one_in(lane->team, 2));
    return (downwards ? node->first - 1 : node->last + 1) - sum;
}

INLINE Wish descend(Lane *lane, Wish wish) {
    global const Node *node = lane->nodes + wish.node;
    global const Argument *arguments = INPUTS(lane, Argument, node);
    i32 count = input_count(lane, node);
    word sum = sum_of(lane, wish.node), wanted = wish.value, change = 0;
    if (count == 0)
        return (Wish){-1, 0};
    switch (node->function) {
    case FUNCTION_SUM: change = wanted == ANY_VALUE ? 0 : wanted - sum; break;
    case FUNCTION_WITHIN: change = change_for_range(lane, node, sum); break;
    case FUNCTION_QUOTIENT:
        if (wanted != ANY_VALUE && magnitude(wanted) < WALK_LIMIT / node->first)
            change = clamped(sum, wanted * node->first, (wanted + 1) * node->first - 1) - sum;
        break;
    case FUNCTION_ELEMENT:
        if (selected(lane, node)->coefficient != 0 && one_in(lane->team, 2))
            return through_argument(selected(lane, node), wanted);
        return through_index(lane, wish.node, wanted);
    case FUNCTION_LOOKUP: return through_index(lane, wish.node, wanted);
    case FUNCTION_MAXIMUM: {
        i32 at = draw_below(lane->team, count);
        ROLLED_FOR(i32 left = count; wanted != ANY_VALUE && wanted < sum && left > 0 &&
                                     argument_value(lane, arguments + at) != sum;
                   left--, lane->work++)
            at = at + 1 < count ? at + 1 : 0;
        return through_argument(arguments + at, wanted);
    }
    case FUNCTION_PRODUCT: {
        i32 side = draw_below(lane->team, 2);
        word other = argument_value(lane, arguments + !side);
        if (other == 0)
            return through_argument(arguments + !side, ANY_VALUE);
        return through_argument(arguments + side, wanted == ANY_VALUE ? wanted : wanted / other);
    }
    default: return through_argument(arguments + draw_below(lane->team, count), ANY_VALUE);
    }
    return through_summands(lane, node, change);
}

/* Makes the change, but does not pass it on. Returns false if it found none. */
OUTLINED bool aim(Lane *lane, Wish wish, word allowance) {
    ROLLED_FOR(i32 depth = 0; wish.node >= 0 && lane->nodes[wish.node].function > FUNCTION_TARGET;
               depth++, lane->work += 3)
        wish = depth < DEEPEST_DESCENT ? descend(lane, wish) : (Wish){-1, 0};
    if (wish.node < 0 || wish.node == lane->moved)
        return false;
    global const Node *node = lane->nodes + wish.node;
    Route route = AT(lane, Sequence, node->first);
    i32 top = lane->top, position = (i32)node->last, stop = -1;
    if (node->function == FUNCTION_TARGET)
        return false;
    bool is_loose = node->function == FUNCTION_MEMBER && !route->inverse;
    if (node->function == FUNCTION_INPUT) {
        move_input(lane, wish);
    } else if (is_loose && one_in(lane->team, 4)) {
        word other = draw_other(lane, node, sum_of(lane, wish.node));
        set_sum(lane, wish.node,
                wish.value == ANY_VALUE ? other : clamped(wish.value, node->low, node->high));
    } else {
        if (wish.value != ANY_VALUE)
            stop = (i32)(clamped(wish.value, node->low, node->high) - route->least);
        if (node->function == FUNCTION_PREDECESSOR) {
            position = stop < 0 ? holder(lane, route, position) : stop;
            stop = stop < 0 ? stop : (i32)node->last;
        }
        bool trusts_costs = !route->doubt || !one_in(lane->team, (i32)route->doubt);
        rearrange(lane, route, position, stop, trusts_costs ? allowance : ANY_COST);
    }
    if (lane->top > top)
        lane->moved = wish.node;
    return lane->top > top;
}
