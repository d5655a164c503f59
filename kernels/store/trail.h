/* Taking changes back. Bounds only rise and bits only clear, so any order of undoing will do. */

INLINE bool is_bound_slot(Team *team, word slot) { return slot < 2 * HEADER(team)->variable_count; }

INLINE void revert(Team *team, Change change) {
    if (is_bound_slot(team, change.slot)) {
        stored_min(STORE(team) + change.slot, change.before);
    } else {
        word ignored;
        stored_or(ignored, STORE(team) + change.slot, change.before);
        (void)ignored;
    }
}

INLINE i32 trail_length(Team *team) {
    team_sync();
    i32 top = team->top;
    team_sync();
    return top < team->trail_capacity ? top : team->trail_capacity;
}

/* The entries from `head` on are still to wake their watchers. */
INLINE void cut_trail(Team *team, i32 head, i32 length) {
    if (LANE == 0) {
        team->head = head;
        team->top = length;
        team->failed = false;
    }
    team_sync();
}

OUTLINED void undo_to(Team *team, i32 mark) {
    i32 top = trail_length(team);
    invariant(team, mark <= top);
    ROLLED_FOR(i32 entry = top - 1 - LANE; entry >= mark; entry -= TEAM_SIZE) {
#if TEAM_SIZE == 1
        STORE(team)[team->trail[entry].slot] = team->trail[entry].before;
#else
        revert(team, team->trail[entry]);
#endif
#if LEARNING
        team->latest[team->trail[entry].slot] = team->reasons[entry].previous;
#endif
    }
    team->work[LANE] += (top - mark) / (4 * TEAM_SIZE);
    cut_trail(team, mark, mark);
}

/* Keeps, of the level from `mark` on, only the entries that gave a slot its present value. They all
 * wake their watchers again, which makes up for the changes that a full trail turned away.
 * Returns whether that made enough room to go on. */
OUTLINED bool compact_level(Team *team, i32 mark) {
    i32 top = trail_length(team);
    global Change *trail = team->trail;
    /* A superseded entry is marked by making it change nothing. */
    ROLLED_FOR(i32 entry = mark + LANE; entry < top; entry += TEAM_SIZE)
        if (trail[entry].after != STORE(team)[trail[entry].slot])
            trail[entry].after = trail[entry].before;
    team_sync();
    ROLLED_FOR(i32 entry = mark + LANE; entry < top; entry += TEAM_SIZE)
        revert(team, trail[entry]);
    i32 length = mark;
    ROLLED_FOR(i32 start = mark; start < top; start += TEAM_SIZE) {
        team_sync();
        Change change = {0, 0, 0};
        if (start + LANE < top)
            change = trail[start + LANE];
        i32 kept = change.before != change.after;
        i32 place = length + team_running_sum(team, kept) - 1;
        length += team_count(team, kept);
        if (kept) {
            change.before = STORE(team)[change.slot];
            STORE(team)[change.slot] = change.after;
            trail[place] = change;
        }
    }
    team->work[LANE] += (top - mark) / TEAM_SIZE;
    cut_trail(team, mark, length);
    return length < team->trail_capacity - team->trail_capacity / 4;
}
