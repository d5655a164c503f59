/* Neighbourhoods (Shaw, CP 1998): which choices keep the values of the team's solution. */

typedef struct {
    Tactic tactic;
    u32 seed;
    i32 size;   /* Out of WHOLE. */
    i32 origin; /* Where a run or window begins, likewise. */
} Neighbourhood;

/* A walk's steps for each choice that it should find, and between its returns to the start. */
#define WALK_STEPS_PER_CHOICE 12
#define WALK_LENGTH 6

INLINE bool in_window(Neighbourhood around, i32 place) {
    return (place - around.origin + WHOLE) % WHOLE < around.size;
}
INLINE bool by_chance(Neighbourhood around, word item) {
    return scaled(scatter(around.seed, (u32)item), WHOLE) < around.size;
}

INLINE i32 place_between(word value, word least, word greatest) {
    float share = (float)(value - least) / ((float)(greatest - least) + 1.0f);
    return (i32)smaller((word)(share * WHOLE), WHOLE - 1);
}

/* A variable that shares a propagator with `variable`, or the same one if there is none. */
INLINE i32 random_neighbour(Team *team, i32 variable, u32 bits) {
    global const Variable *lists = team->variables + variable;
    if (lists->lower == lists->end)
        return variable;
    word watch = team->image[lists->lower + scaled(bits, (i32)(lists->end - lists->lower))];
    word number = watch % WATCH_TAGS == QUEUE_NONE ? team->image[watch / WATCH_TAGS] / KIND_LIMIT
                                                   : watch / WATCH_TAGS;
    global const Propagator *propagator =
        IN_IMAGE(team, Propagator, HEADER(team)->propagators) + number;
    i32 place = scaled(scatter(bits, 1), (i32)(propagator[1].scope - propagator->scope));
    return (i32)team->image[propagator->scope + place];
}

/* Marks the choices that random walks through the constraint graph come to. A mark is the seed
 * for a choice not yet reached, and its complement afterwards. */
OUTLINED void walk_graph(Team *team, Neighbourhood around) {
    global const Header *header = HEADER(team);
    global const Choice *choices = IN_IMAGE(team, Choice, header->choices);
    global word *marks = IN_MEMORY(team, word, marks);
    word unreached = (word)around.seed;
    FOR_LANES(at, header->choice_count)
        marks[choices[at].variable] = unreached;
    team_sync();
    i32 start = (i32)choices[draw_below(team, (i32)header->choice_count)].variable;
    if (around.tactic == TACTIC_OBJECTIVE)
        start = (i32)(header->objective.bound >> 1);
    i32 wanted = 1 + (i32)((i64)header->choice_count * around.size / WHOLE), found = 0;
    i32 here = start, home = start;
    ROLLED_FOR(i32 step = 0;
               found < wanted && step < WALK_STEPS_PER_CHOICE * (wanted / TEAM_SIZE + WALK_LENGTH);
               step++) {
        bool reached = LANE < wanted - found && marks[here] == unreached;
        if (reached) {
            marks[here] = ~unreached;
            /* The region grows outwards; a walk from the objective also tries other terms. */
            home = around.tactic == TACTIC_OBJECTIVE && step % 2 ? start : here;
        }
        found += team_count(team, reached);
        here = random_neighbour(team, step % WALK_LENGTH ? here : home,
                                scatter(around.seed, (u32)(step * TEAM_SIZE + LANE)));
        team->work[LANE] += 2;
    }
    team_sync();
}

/* Links each task that is present and starts outside the window to its nearest such neighbours. */
INLINE void link_tasks(Team *team, global const KeepOrder *record, Neighbourhood around,
                       Range horizon) {
    global const Span *tasks = AFTER(Span, record);
    global const word *solution = IN_MEMORY(team, word, solution);
    global Range *times = IN_MEMORY(team, Range, scratch);
    team_sync();
    FOR_LANES(at, record->count) {
        word start = from_variable(tasks[at].start, solution[tasks[at].start.bound >> 1]);
        word length = from_variable(tasks[at].length, solution[tasks[at].length.bound >> 1]);
        View demand = ((global const View *)(tasks + record->count))[at];
        bool freed = from_variable(demand, solution[demand.bound >> 1]) == 0 ||
                     in_window(around, place_between(start, horizon.low, horizon.high));
        times[at] = (Range){start, freed ? start : start + length};
    }
    team_sync();
    FOR_LANES(at, record->count) {
        Link link = {-1, -1};
        Range own = times[at], gap = own;
        ROLLED_FOR(i32 other = 0; other < record->count && own.low < own.high; other++) {
            Range time = times[other];
            if (time.low < time.high && time.high <= own.low &&
                (link.earlier < 0 || time.high > gap.low))
                link.earlier = other, gap.low = time.high;
            if (time.low < time.high && time.low >= own.high &&
                (link.later < 0 || time.low < gap.high))
                link.later = other, gap.high = time.low;
        }
        IN_MEMORY(team, Link, links)[record->first_link + at] = link;
    }
    team->work[LANE] += (i32)(record->count * record->count / (4 * TEAM_SIZE));
    if (LANE == 0)
        enqueue(team, QUEUE_TEAM, record->head / KIND_LIMIT);
}

/* The partial-order schedules of Godard, Laborie and Nuijten (ICAPS 2005). */
OUTLINED void keep_orders(Team *team, Neighbourhood around) {
    global const Header *header = HEADER(team);
    global const word *solution = IN_MEMORY(team, word, solution);
    Range horizon = {BEYOND, -BEYOND};
    ROLLED_FOR(i32 order = 0; order < header->order_count; order++) {
        global const KeepOrder *record =
            IN_IMAGE(team, KeepOrder, team->image[header->orders + order]);
        FOR_LANES(at, record->count) {
            View start = AFTER(Span, record)[at].start;
            word time = from_variable(start, solution[start.bound >> 1]);
            horizon = (Range){smaller(horizon.low, time), larger(horizon.high, time)};
        }
    }
    horizon.low = team_min(team, horizon.low);
    horizon.high = team_max(team, horizon.high);
    ROLLED_FOR(i32 order = 0; order < header->order_count; order++)
        link_tasks(team, IN_IMAGE(team, KeepOrder, team->image[header->orders + order]), around,
                   horizon);
    if (LANE == 0)
        team->keeps_order = true;
}

INLINE bool is_freed(Team *team, Neighbourhood around, i32 position, Choice choice, word value) {
    switch (around.tactic) {
    case TACTIC_RUN:
        return in_window(around, place_between(position, 0, HEADER(team)->choice_count - 1));
    case TACTIC_PARALLEL_RUNS: return in_window(around, (i32)choice.place);
    case TACTIC_VALUE_WINDOW:
        return in_window(around, place_between(value, choice.least, choice.greatest));
    case TACTIC_VALUE_CLASSES: return by_chance(around, value);
    case TACTIC_GRAPH:
    case TACTIC_OBJECTIVE:
        return IN_MEMORY(team, word, marks)[choice.variable] != (word)around.seed;
    case TACTIC_TIME_WINDOW: return choice.is_start || by_chance(around, position);
    /* By place half of the time, which frees the same positions of arrays of one length. */
    default: return by_chance(around, around.origin % 2 ? choice.place : position);
    }
}

/* A value that the objective's bound has already ruled out is simply not kept. */
INLINE void keep_value(Team *team, word variable) {
    word value = IN_MEMORY(team, word, solution)[variable];
    if (contains(team, plain(2 * variable), value))
        assign(team, plain(2 * variable), value, 0);
}

/* Frees about `size` of the choices, give or take half. */
OUTLINED void fix_neighbourhood(Team *team, Tactic tactic, i32 size) {
    global const Header *header = HEADER(team);
    Neighbourhood around = {tactic, draw(team), size / 2, 0};
    around.size += draw_below(team, size + 1);
    around.origin = draw_below(team, WHOLE);
    if (tactic == TACTIC_RECONSTRUCTION) {
        around.size = (i32)header->relaxed_keep;
        FOR_LANES(at, header->relaxed_count)
            if (by_chance(around, at))
                keep_value(team, team->image[header->relaxed + at]);
        return;
    }
    if (tactic == TACTIC_GRAPH || tactic == TACTIC_OBJECTIVE)
        walk_graph(team, around);
    if (WITH_GLOBALS && tactic == TACTIC_TIME_WINDOW)
        keep_orders(team, around);
    FOR_LANES(at, header->choice_count) {
        Choice choice = IN_IMAGE(team, Choice, header->choices)[at];
        if (!is_freed(team, around, at, choice, IN_MEMORY(team, word, solution)[choice.variable]))
            keep_value(team, choice.variable);
    }
    team->work[LANE] += (i32)header->choice_count / TEAM_SIZE;
}
