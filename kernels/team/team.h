/* A team: the work-items (lanes) that share one search, and their working state. */

/* In local memory. */
typedef struct {
    i32 top; /* The trail's length; above its capacity once a change has been turned away. */
    i32 queue_tails[QUEUE_COUNT];
    i32 counter; /* For the propagator that is running. */
    i32 folded;
    i64 exchange[TEAM_SIZE];
    /* The watches that each lane's event wakes, for sharing them out evenly. */
    i32 watch_ends[TEAM_SIZE];
    i32 watch_splits[TEAM_SIZE];
    i32 watch_shifts[TEAM_SIZE][2];
} Commons;

/* In private memory. All lanes hold the same values, except where it says "own". */
typedef struct {
    global const word *image;
    global const Variable *variables;
    global const Shape *shape;
    global word *memory;
    global Change *trail;
    global word *broken_line;
    STORED word *store;
    local Commons *commons;
    i32 trail_capacity;
    i32 head; /* The first trail entry that has woken nothing yet. */
    i32 mark; /* The trail's length when the current level began. */
    i32 queue_heads[QUEUE_COUNT];
    i32 work;
    i32 prunings;
    u32 seed;
    bool keeps_order;
    bool failed;      /* Own. */
    word record;      /* Own: the propagator that is running, or the one that failed. */
    i32 propagations; /* Own. */
#if LEARNING
    Reason *reasons;
    word *latest; /* For each slot, its last trail entry. */
    Registers *registers;
#endif
} Team;

#define HEADER(team) ((global const Header *)(team)->image)
#define IN_IMAGE(team, type, reference) ((global const type *)((team)->image + (reference)))
#define IN_MEMORY(team, type, part) ((global type *)((team)->memory + (team)->shape->part))

/* The array that follows a record. */
#define AFTER(type, record) ((global const type *)((record) + 1))

#define FOR_LANES(index, count) for (i32 index = LANE; index < (count); index += TEAM_SIZE)
