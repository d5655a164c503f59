/* Depth-first search for one model, a search to each work-item.
 *
 * src/kernel/specialised/ puts the model's sizes and tables in front of this, and its sweep behind:
 *   VARIABLES   the domains that are searched
 *   GROUP       for each, its turn to be branched on; within a group the smallest goes first
 *   OUTPUTS     the first so many tell solutions apart; the others need one completion
 *
 * The main loop is flat, one sweep to a step, so the work-items of a warp run the long part
 * together wherever they are in their trees. The domains `x` stay in registers, because every
 * index into them is a constant once the loops are unrolled. Between launches a search is
 * nothing but its stack. */

#define CHOSEN (FRAME_WORDS - 2)
#define UNTRIED (FRAME_WORDS - 1)
/* Chosen in a frame that is to be taken up once, as it is. */
#define NO_VARIABLE VARIABLES

/* The domains at a node, the variable chosen there, and its values that are still to be tried. */
typedef union {
    Bits words[FRAME_WORDS];
    Quad quads[FRAME_WORDS / 4];
} Frame;

/* Some pieces of a cell, which is a domain for each variable. A piece fixes the first few. */
typedef struct {
    uint first_piece; /* counted through all the runs */
    uint number;      /* of that piece in its cell */
    uint pieces;      /* of the whole cell */
    uint padding;
} Run;

/* Runs each propagator once. If all variables were fixed, it succeeds only on a solution. */
INLINE int sweep_fails(Bits *x);

INLINE void load(Bits *x, const global Frame *frame) {
#pragma unroll
    for (int i = 0; i < FRAME_WORDS; i += 4) {
        const Quad four = frame->quads[i / 4];
        x[i] = four.x, x[i + 1] = four.y, x[i + 2] = four.z, x[i + 3] = four.w;
    }
}

INLINE void store(const Bits *x, global Frame *frame) {
#pragma unroll
    for (int i = 0; i < FRAME_WORDS; i += 4)
        frame->quads[i / 4] = (Quad)(x[i], x[i + 1], x[i + 2], x[i + 3]);
}

INLINE void copy(const global Frame *source, global Frame *target) {
#pragma unroll 1
    for (int i = 0; i < FRAME_WORDS / 4; i++) target->quads[i] = source->quads[i];
}

INLINE int count_open(const Bits *x) {
    int open = 0;
#pragma unroll
    for (int i = 0; i < VARIABLES; i++) open += is_open(x[i]);
    return open;
}

INLINE int has_empty(const Bits *x) {
    Bits least = ALL;
#pragma unroll
    for (int i = 0; i < VARIABLES; i++) least = min(least, x[i]);
    return least == 0;
}

INLINE void choose(Bits *x) {
    /* Group, size and index are a byte each, so the least key is the choice. */
    uint best = UINT_MAX;
#pragma unroll
    for (int i = 0; i < VARIABLES; i++) {
        const uint key = ((uint)popcount(x[i]) << 8) + (GROUP[i] << 16 | i);
        best = min(best, is_open(x[i]) ? key : UINT_MAX);
    }
    x[CHOSEN] = best & 0xff;
    x[UNTRIED] = 0;
#pragma unroll
    for (int i = 0; i < VARIABLES; i++) x[UNTRIED] |= x[CHOSEN] == i ? x[i] : 0;
}

/* Gives the chosen variable its next value. Returns whether that was the frame's last. */
INLINE int try_next(Bits *x, global Frame *frame) {
    const Bits value = x[UNTRIED] & -x[UNTRIED];
    frame->words[UNTRIED] = x[UNTRIED] ^ value;
#pragma unroll
    for (int i = 0; i < VARIABLES; i++) x[i] = x[CHOSEN] == i ? value : x[i];
    return x[UNTRIED] == value;
}

INLINE Bits without_lowest(Bits values, uint count) {
#pragma unroll 1
    for (; count > 0; count--) values &= values - 1;
    return values;
}

/* The first variable changes fastest, so that any run of numbers is a fair sample of the tree. */
INLINE void write_piece(uint number, uint pieces, const global Bits *cell, global Frame *frame) {
#pragma unroll 1
    for (int i = 0, weight = 1; i < VARIABLES; i++) {
        Bits domain = cell[i];
        if (weight < pieces) {
            const uint size = popcount(domain);
            domain = without_lowest(domain, number % size);
            domain &= -domain;
            number /= size, weight *= size;
        }
        frame->words[i] = domain;
    }
    frame->words[CHOSEN] = NO_VARIABLE;
    frame->words[UNTRIED] = 1;
}

INLINE uint gift_slot(const global Round *launch, uint place) {
    return (launch->first_gift + place) % (uint)get_global_size(0);
}

INLINE uint run_of(uint piece, const global Run *runs, uint count) {
    uint first = 0;
#pragma unroll 1
    for (; count > 1; count -= count / 2)
        first += runs[first + count / 2].first_piece <= piece ? count / 2 : 0;
    return first;
}

/* Fetches a piece or a gift, if one is left. */
INLINE int draw(global Round *launch, const global Run *runs, const global Bits *cells,
                const global Frame *gifts, global Frame *frame) {
    const uint ticket = atomic_inc(&launch->drawn), pieces = launch->pieces;
    if (ticket >= pieces + launch->gifts) return 0;
    if (ticket < pieces) {
        const uint piece = launch->first_piece + ticket, run = run_of(piece, runs, launch->runs);
        write_piece(runs[run].number + piece - runs[run].first_piece, runs[run].pieces,
                    cells + run * VARIABLES, frame);
    } else {
        copy(gifts + gift_slot(launch, ticket - pieces), frame);
    }
    return 1;
}

/* Offers half of a frame's values to the next launch. Returns whether it has none left. */
INLINE int give(global Round *launch, global Frame *gifts, global Frame *frame) {
    if (launch->gifts_wanted == 0 || frame->words[CHOSEN] >= OUTPUTS) return 0;
    const uint ticket = atomic_inc(&launch->given);
    if (ticket >= launch->gifts_wanted) return 0;
    global Frame *gift = gifts + gift_slot(launch, launch->gifts + ticket);
    const Bits values = frame->words[UNTRIED];
    const Bits given = without_lowest(values, popcount(values) / 2);
    copy(frame, gift);
    gift->words[UNTRIED] = given;
    frame->words[UNTRIED] = values ^ given;
    return values == given;
}

kernel void search(global Round *launch, global uint2 *extents, global Frame *stacks,
                   global Frame *gifts, global Frame *outbox, const global Run *runs,
                   const global Bits *cells) {
    if (!launch) return; /* The launch that completes a build. */
    /* Each frame has more fixed variables than the one below it, which bounds the depth. */
    global Frame *stack = stacks + get_global_id(0) * (VARIABLES + 1);
    uint bottom = extents[get_global_id(0)].x, top = extents[get_global_id(0)].y;
    const uint budget = launch->budget;
    uint sweeps = 0, nodes = 0, failures = 0, solutions = 0;
    int reporting = launch->outbox_capacity > 0, idle = 0;

    /* Empty domains fail the first sweep, and backtracking then resumes the search. */
    Bits x[FRAME_WORDS];
#pragma unroll
    for (int i = 0; i < FRAME_WORDS; i++) x[i] = 0;

#pragma unroll 1
    for (; sweeps < budget; sweeps++) {
        const int was_open = count_open(x);
        int failed = sweep_fails(x);
        failed |= has_empty(x);
        failures += failed;

        const int solved = !failed & (was_open == 0);
        if (solved & reporting) {
            const uint slot = atomic_inc(&launch->reported);
            reporting = slot < launch->outbox_capacity;
            if (reporting) store(x, outbox + slot);
            else if (!launch->counting) break;
        }
        solutions += solved;
        if (OUTPUTS < VARIABLES && solved)
            while (top > bottom && stack[top - 1].words[CHOSEN] >= OUTPUTS) top--;

        /* Another sweep pays only if this one fixed a variable. */
        const int backtracks = failed | solved;
        if (backtracks | (count_open(x) == was_open)) {
            if (backtracks) {
                if (top == bottom) {
                    idle = !draw(launch, runs, cells, gifts, stack);
                    if (idle) break;
                    bottom = 0, top = 1;
                }
                load(x, stack + top - 1);
            } else {
                choose(x);
                store(x, stack + top++);
            }
            nodes += x[CHOSEN] != NO_VARIABLE;
            top -= try_next(x, stack + top - 1);
        }
    }

    if (!idle) {
        x[CHOSEN] = NO_VARIABLE, x[UNTRIED] = 1;
        store(x, stack + top++);
        bottom += give(launch, gifts, stack + bottom);
        atomic_inc(&launch->busy);
    }
    extents[get_global_id(0)] = (uint2)(bottom, top);
    if (sweeps == 0) return;
    atomic_add(&launch->solutions, solutions);
    atomic_add(&launch->nodes, nodes);
    atomic_add(&launch->failures, failures - 1);
    atomic_max(&launch->most_sweeps, sweeps);
}
