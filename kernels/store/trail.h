/* Taking changes back. Bounds only rise and bits only clear, so any order of undoing will do. */

INLINE bool is_bound_slot(Team *team, word slot) { return slot < 2 * HEADER(team)->variable_count; }

INLINE void revert(Team *team, Change change) {
    if (is_bound_slot(team, change.slot)) {
        stored_min(team->store + change.slot, change.before);
    } else {
        word ignored;
        stored_or(ignored, team->store + change.slot, change.before);
        (void)ignored;
    }
}

INLINE i32 trail_length(Team *team) {
    team_sync();
    i32 top = team->commons->top;
    team_sync();
    return top < team->trail_capacity ? top : team->trail_capacity;
}

INLINE void cut_trail(Team *team, i32 length) {
    if (LANE == 0)
        team->commons->top = length;
    team_sync();
}

INLINE void undo_to(Team *team, i32 mark) {
    i32 top = trail_length(team);
    invariant(team, mark <= top);
    for (i32 entry = top - 1 - LANE; entry >= mark; entry -= TEAM_SIZE) {
#if TEAM_SIZE == 1
        team->store[team->trail[entry].slot] = team->trail[entry].before;
#else
        revert(team, team->trail[entry]);
#endif
#if LEARNING
        team->latest[team->trail[entry].slot] = team->reasons[entry].previous;
#endif
    }
    team->work += (top - mark) / (4 * TEAM_SIZE);
    team->head = mark;
    team->failed = false;
    cut_trail(team, mark);
}

/* Leaves one entry for each slot that the current level changed, and has them all wake their
 * watchers again, which makes up for the changes that a full trail turned away.
 * Returns whether that made enough room to go on. */
INLINE bool compact_level(Team *team) {
    i32 top = trail_length(team);
    global Change *trail = team->trail;
    /* A superseded entry is marked by making it change nothing. */
    for (i32 entry = team->mark + LANE; entry < top; entry += TEAM_SIZE)
        if (trail[entry].after != team->store[trail[entry].slot])
            trail[entry].after = trail[entry].before;
    team_sync();
    for (i32 entry = team->mark + LANE; entry < top; entry += TEAM_SIZE)
        revert(team, trail[entry]);
    i32 length = team->mark;
    for (i32 start = team->mark; start < top; start += TEAM_SIZE) {
        team_sync();
        Change change = {0, 0, 0};
        if (start + LANE < top)
            change = trail[start + LANE];
        i32 kept = change.before != change.after;
        i32 place = length + team_running_sum(team, kept) - 1;
        length += team_count(team, kept);
        if (kept) {
            change.before = team->store[change.slot];
            team->store[change.slot] = change.after;
            trail[place] = change;
        }
    }
    team->work += (top - team->mark) / TEAM_SIZE;
    team->head = team->mark;
    cut_trail(team, length);
    return length < team->trail_capacity - team->trail_capacity / 4;
}
