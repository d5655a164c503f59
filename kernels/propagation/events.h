/* The new part of the trail is the list of events. Each is settled, and then wakes its watchers. */

/* Watches, from one reference up to another. */
typedef struct {
    i32 first;
    i32 end;
} Watches;

typedef struct {
    Watches general;
    Watches valued;
} Woken;

/* The first valued watch from `first` on that waits for `value` or a later one. */
OUTLINED i32 watch_reaching(Team *team, global const Variable *variable, i32 first, word value) {
    global const word *values = team->image + (variable->end - variable->valued);
    for (i32 end = (i32)variable->end; first < end;) {
        i32 middle = first + (end - first) / 2;
        if (values[middle] < value)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

INLINE Watches watches_between(Team *team, global const Variable *variable, word low, word high) {
    i32 first = watch_reaching(team, variable, (i32)variable->valued, low);
    return (Watches){first, watch_reaching(team, variable, first, high + 1)};
}

OUTLINED void step_off_hole(Team *team, View view, word value) {
    team->record[LANE] = CAUSE_HOLES;
    /* Always at least one step, which fails if the bounds have crossed. */
    at_least(team, view,
             smaller(next_value(team, view, value + 1), larger(value, upper(team, view)) + 1), 0);
}

/* Moves a bound off a hole. Returns whether it was on one. */
INLINE bool leave_hole(Team *team, View view) {
    word value = lower(team, view);
    if (!is_hole(team, view, value))
        return false;
    step_off_hole(team, view, value);
    return true;
}

/* If the `next` entry brings the other bound to the same value, the news of a fixing is left to it.
 */
INLINE Woken settle_bound(Team *team, Change change, Change next) {
    View view = plain(change.slot);
    global const Variable *variable = variable_of(team, view);
    Woken woken = {{0, 0}, {0, 0}};
    word last = change.after - 1;
    /* A bound that has moved on since leaves all but its lost values to its later entry. */
    if (change.after == lower(team, view) && !leave_hole(team, view)) {
        word high = upper(team, view);
        if (change.after > high)
            team->failed = true;
        bool fixed =
            change.after == high && !(next.slot == (change.slot ^ 1) && next.after == -high);
        if (change.slot & 1)
            woken.general =
                (Watches){(i32)(fixed ? variable->fixed : variable->upper), (i32)variable->hole};
        else
            woken.general =
                (Watches){(i32)variable->lower, (i32)(fixed ? variable->upper : variable->fixed)};
        /* Without a bitmap, a value can only be removed once it is a bound. */
        last += fixed || !variable->bitmap;
    }
    if (variable->valued < variable->end && change.before <= last)
        woken.valued = watches_between(team, variable, change.slot & 1 ? -last : change.before,
                                       change.slot & 1 ? -change.before : last);
    return woken;
}

INLINE Woken settle_holes(Team *team, Change change) {
    global const Header *header = HEADER(team);
    View view = plain(2 * team->image[header->owners + change.slot - 2 * header->variable_count]);
    global const Variable *variable = variable_of(team, view);
    Woken woken = {{(i32)variable->hole, (i32)variable->valued}, {0, 0}};
    u32 removed = (u32)(change.before ^ change.after);
    word start = variable->base + (change.slot - variable->bitmap) * BITS_PER_PART;
    for (i32 side = 0; side < 2; side++)
        leave_hole(team, plain(view.bound + side));
    if (variable->valued < variable->end && removed)
        woken.valued = watches_between(team, variable, start + lowest_bit(removed),
                                       start + highest_bit(removed));
    return woken;
}

INLINE void notify(Team *team, word watch) {
    i32 queue = (i32)(watch & (WATCH_TAGS - 1));
    word payload = (word)((u64)watch / WATCH_TAGS);
    if (queue == QUEUE_NONE)
        run_at_once(team, payload);
    else
        enqueue(team, queue, payload);
}

/* Handles an event in each lane. Their watches are numbered through and dealt out evenly. */
INLINE void wake_watchers(Team *team, i32 head, i32 top) {
    i32 entry = head + LANE, events = top - head < TEAM_SIZE ? top - head : TEAM_SIZE;
    Woken woken = {{0, 0}, {0, 0}};
    if (entry < top) {
        Change change = team->trail[entry];
        invariant(team, change.slot > LITERAL_TRUE && change.slot < HEADER(team)->slot_count);
        if (is_bound_slot(team, change.slot))
            woken = settle_bound(team, change, entry + 1 < top ? team->trail[entry + 1] : change);
        else
            woken = settle_holes(team, change);
    }
    i32 valued = woken.valued.end - woken.valued.first,
        own = woken.general.end - woken.general.first + valued;
    i32 end = team_running_sum(team, own), total = team_count(team, own);
    i32 split = end - valued, shifts[2] = {woken.general.end - split, woken.valued.end - end};
#if TEAM_SIZE > 1
    team->watch_ends[LANE] = end;
    team->watch_splits[LANE] = split;
    team->watch_shifts[0][LANE] = shifts[0];
    team->watch_shifts[1][LANE] = shifts[1];
    team_sync();
#endif
    for (i32 number = LANE; number < total && !team->failed; number += TEAM_SIZE) {
#if TEAM_SIZE > 1
        i32 owner = 0;
        for (i32 step = TEAM_SIZE / 2; step > 0; step /= 2)
            owner += team->watch_ends[owner + step - 1] <= number ? step : 0;
        i32 shift = team->watch_shifts[number >= team->watch_splits[owner]][owner];
#else
        i32 shift = number < split ? shifts[0] : shifts[1];
#endif
        notify(team, team->image[number + shift]);
    }
    if (LANE == 0) {
        team->head = head + events;
        team->prunings += events;
    }
    team->work[LANE] += 2 + total / TEAM_SIZE;
}
