/* A team: the work-items (lanes) that share one search, and their working state. */

/* On NVIDIA a warp of 32 lanes combines values in registers; elsewhere a "warp" is one lane. */
#if PTX && TEAM_SIZE >= 32
#define WARP_SIZE 32
#else
#define WARP_SIZE 1
#endif
#define WARPS (TEAM_SIZE / WARP_SIZE)

/* It lives in local memory, so that a function that is not inlined costs one pointer to call. */
typedef local struct {
    /* Constant during a launch. */
    global const word *image;
    global const Variable *variables;
    global const Shape *shape;
    global word *memory;
    global Change *trail;
    global word *broken_line;
    i32 trail_capacity;

    /* Changed by any lane. */
    i32 top; /* The trail's length; above its capacity once a change has been turned away. */
    i32 queue_tails[QUEUE_COUNT];
    i32 failed;
    word culprit; /* The record of a propagator that failed. */
    i32 counter;  /* For the propagator that is running. */

    /* Changed by the first lane, between barriers. */
    i32 head; /* The first trail entry that has woken nothing yet. */
    i32 queue_heads[QUEUE_COUNT];
    i32 prunings;
    i32 keeps_order;

    /* One for each lane. The first two are the same in all. */
    i32 work[TEAM_SIZE];
    u32 seed[TEAM_SIZE];
    i32 record[TEAM_SIZE]; /* The propagator that is running. */
    i32 propagations[TEAM_SIZE];

    /* For the primitives, for the long propagators that wait their turn, and for sharing out the
     * watches that each lane's event wakes. */
    i32 folded;
    i64 exchange[WARPS];
    i32 waiting[TEAM_SIZE];
    i32 watch_ends[TEAM_SIZE];
    i32 watch_splits[TEAM_SIZE];
    i32 watch_shifts[2][TEAM_SIZE];
#if LEARNING
    Reason *reasons;
    word *latest; /* For each slot, its last trail entry. */
    Registers *registers;
#endif
} Team;

/* A local store lies at a fixed distance, so that reading it needs no pointer to be fetched. */
#if LOCAL_STORE
#define STORE(team) ((local word *)((local char *)(team) + TEAM_BYTES + TEAM_SIZE * LANE_BYTES))
#else
#define STORE(team) ((team)->memory)
#endif

#define HEADER(team) ((global const Header *)(team)->image)
#define IN_IMAGE(team, type, reference) ((global const type *)((team)->image + (reference)))
#define IN_MEMORY(team, type, part) ((global type *)((team)->memory + (team)->shape->part))

/* The array that follows a record. */
#define AFTER(type, record) ((global const type *)((record) + 1))

#define FOR_LANES(index, count) ROLLED_FOR(i32 index = LANE; index < (count); index += TEAM_SIZE)

/* A team with an empty trail and empty queues. A barrier must follow. */
INLINE void form_team(Team *team, global const word *image, global const Shape *shape,
                      global word *memory, u32 seed) {
    team->work[LANE] = team->propagations[LANE] = 0;
    team->seed[LANE] = seed;
    team->record[LANE] = CAUSE_HOLES;
    if (LANE != 0)
        return;
    team->image = image;
    team->variables = IN_IMAGE(team, Variable, HEADER(team)->variables);
    team->shape = shape;
    team->memory = memory;
    team->trail = IN_MEMORY(team, Change, trail);
    team->trail_capacity = (i32)shape->trail_capacity;
    team->culprit = CAUSE_HOLES;
    team->top = team->head = team->failed = team->prunings = team->keeps_order = 0;
    for (i32 queue = 0; queue < QUEUE_COUNT; queue++)
        team->queue_heads[queue] = team->queue_tails[queue] = 0;
}
