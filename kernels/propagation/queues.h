/* The queues of woken propagators: rings, with a flag for each propagator that is in one. */

INLINE STORED word *flags_of(Team *team, word propagator) {
    return STORE(team) + HEADER(team)->slot_count + (u32)propagator / BITS_PER_PART;
}

INLINE word flag_of(word propagator) { return (word)(1u << (u32)propagator % BITS_PER_PART); }

INLINE global word *queue_place(Team *team, i32 queue, i32 position) {
    return team->memory + team->shape->queues[queue] + (position & team->shape->queue_masks[queue]);
}

INLINE void enqueue(Team *team, i32 queue, word propagator) {
    STORED word *flags = flags_of(team, propagator);
    word before = *flags, flag = flag_of(propagator);
    if (before & flag)
        return;
    stored_or(before, flags, flag);
    if (!(before & flag))
        *queue_place(team, queue, take_next(team->queue_tails + queue)) = propagator;
}

/* The propagator at a position of a queue, which may be woken again from now on. */
INLINE global const Propagator *dequeue(Team *team, i32 queue, i32 position) {
    word propagator = *queue_place(team, queue, position), ignored;
    stored_and(ignored, flags_of(team, propagator), ~flag_of(propagator));
    (void)ignored;
    return IN_IMAGE(team, Propagator, HEADER(team)->propagators) + propagator;
}

OUTLINED void clear_queues(Team *team) {
    team_sync();
    for (i32 queue = 0; queue < QUEUE_COUNT; queue++)
        ROLLED_FOR(i32 at = team->queue_heads[queue] + LANE; at < team->queue_tails[queue];
                   at += TEAM_SIZE)
            *flags_of(team, *queue_place(team, queue, at)) = 0;
    team_sync();
    if (LANE == 0)
        for (i32 queue = 0; queue < QUEUE_COUNT; queue++)
            team->queue_heads[queue] = team->queue_tails[queue] = 0;
    team_sync();
}

/* Keeps the positions small through a propagation that never ends. */
INLINE void rewind_queues(Team *team) {
    team_sync();
    for (i32 queue = 0; queue < QUEUE_COUNT && LANE == 0; queue++) {
        i32 laps = team->queue_heads[queue] & ~(i32)team->shape->queue_masks[queue];
        team->queue_heads[queue] -= laps;
        team->queue_tails[queue] -= laps;
    }
    team_sync();
}
