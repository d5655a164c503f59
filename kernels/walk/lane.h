/* A lane's own copy of the walk's state, which it changes to score a move and then restores.
 *
 * The lanes' arrays are interleaved, so that they replay a chosen move in whole cache lines.
 */

/* A weight of this over a node's unit is what every violation starts with. */
#define FIRST_WEIGHT 4096
/* Keeps the products of weights and violations within a word. */
#define GREATEST_VIOLATION ((word)1 << 24)

typedef struct {
    Team *team;
    global const word *image;
    global const Node *nodes;
    global const word *units;
    global const word *weights;
    global Cell *cells;
    global Swap *trail;
    global word *heap; /* The nodes that are out of date, the lowest first. */
    i32 capacity;

    /* Of the move in hand. */
    i32 top;
    i32 queued;
    i32 violations; /* The nodes that it violates, less those that it mends. */
    u64 penalty;    /* Likewise by weight. It may wrap round on the way. */
    word moved;     /* The input that it changed last. */
    bool failed;    /* It is impossible, or too large to score. */

    i32 proposals;
    i32 work;
} Lane;

#define OWN(array, index) (array)[(size_t)(index)*TEAM_SIZE]
#define AT(lane, type, reference) ((global const type *)((lane)->image + (reference)))
#define WALK_HEADER(lane) AT(lane, WalkHeader, 0)

INLINE word clamped(word value, word low, word high) { return larger(low, smaller(value, high)); }
INLINE word magnitude(word value) { return value < 0 ? -value : value; }

INLINE word sum_of(const Lane *lane, word node) { return OWN(lane->cells, node).sum; }
INLINE word value_of(const Lane *lane, word node) { return OWN(lane->cells, node).value; }

INLINE word raw_value(const Lane *lane, global const Node *node, word sum) {
    switch (node->function) {
    case FUNCTION_SUM: return clamped(sum, node->first, node->last);
    case FUNCTION_WITHIN: return node->first <= sum && sum <= node->last;
    case FUNCTION_LOOKUP: return lane->image[node->first + clamped(sum, 0, node->last)];
    case FUNCTION_QUOTIENT: return (sum < 0 ? sum - node->first + 1 : sum) / node->first;
    default: return sum;
    }
}

INLINE word value_for(const Lane *lane, global const Node *node, word sum) {
    return clamped(raw_value(lane, node, sum), node->low, node->high);
}

INLINE word excess_for(const Lane *lane, word number, word sum) {
    word raw = raw_value(lane, lane->nodes + number, sum);
    return magnitude(raw - clamped(raw, lane->nodes[number].low, lane->nodes[number].high));
}

/* A unit comes on top, or the walk would settle just outside its constraints. */
INLINE word violation(const Lane *lane, word number, word excess) {
    return excess ? smaller(excess + lane->units[number], GREATEST_VIOLATION) : 0;
}

INLINE word first_weight(const Lane *lane, word number) {
    return larger(1, FIRST_WEIGHT / lane->units[number]);
}

INLINE void enqueue_node(Lane *lane, word node) {
    if (lane->queued == lane->capacity) {
        lane->failed = true;
        return;
    }
    i32 place = lane->queued++;
    ROLLED_FOR(word parent; place > 0 && (parent = OWN(lane->heap, (place - 1) / 2)) > node;
               place = (place - 1) / 2)
        OWN(lane->heap, place) = parent;
    OWN(lane->heap, place) = node;
}

INLINE word dequeue_node(Lane *lane) {
    word lowest = lane->heap[0], last = OWN(lane->heap, --lane->queued);
    i32 place = 0;
    ROLLED_FOR(i32 child; (child = 2 * place + 1) < lane->queued; place = child) {
        child += child + 1 < lane->queued && OWN(lane->heap, child + 1) < OWN(lane->heap, child);
        if (OWN(lane->heap, child) >= last)
            break;
        OWN(lane->heap, place) = OWN(lane->heap, child);
    }
    OWN(lane->heap, place) = last;
    return lowest;
}

/* The change must not be made if this returns false. */
INLINE bool note_change(Lane *lane, word slot, word before) {
    if (lane->top == lane->capacity)
        return !(lane->failed = true);
    OWN(lane->trail, lane->top++) = (Swap){slot, before};
    return true;
}

/* The penalty follows at once. The readers are told when the node's turn comes. */
INLINE void set_sum(Lane *lane, word number, word sum) {
    global const Node *node = lane->nodes + number;
    Cell cell = OWN(lane->cells, number);
    if (sum == cell.sum || !note_change(lane, 2 * number, cell.sum))
        return;
    OWN(lane->cells, number).sum = sum;
    word raw_before = raw_value(lane, node, cell.sum), raw = raw_value(lane, node, sum);
    if (raw == raw_before)
        return;
    word before = clamped(raw_before, node->low, node->high);
    word after = clamped(raw, node->low, node->high);
    if (raw != after || raw_before != before) {
        word change = violation(lane, number, magnitude(raw - after)) -
                      violation(lane, number, magnitude(raw_before - before));
        lane->penalty += (u64)(change * lane->weights[number]);
        lane->violations += (raw != after) - (raw_before != before);
    }
    bool is_read = node->readers != node[1].readers || node->by_value;
    /* One that gathers is having its turn already. */
    if (is_read && after != before && before == cell.value && node->function < FUNCTION_MAXIMUM)
        enqueue_node(lane, number);
}

INLINE global word *half_of_cell(const Lane *lane, word slot) {
    return (global word *)&OWN(lane->cells, slot >> 1) + (slot & 1);
}

/* Takes the move back, and leaves its results on the trail. */
INLINE void undo_move(Lane *lane) {
    ROLLED_FOR(i32 at = lane->top - 1; at >= 0; at--) {
        Swap swap = OWN(lane->trail, at);
        global word *place = half_of_cell(lane, swap.slot);
        OWN(lane->trail, at).other = *place;
        *place = swap.other;
    }
}

INLINE void begin_move(Lane *lane) {
    lane->top = lane->queued = lane->violations = 0;
    lane->penalty = 0;
    lane->moved = -1;
    lane->failed = false;
}
