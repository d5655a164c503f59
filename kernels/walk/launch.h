/* One launch of a walk: take up a state if told to, step until the budget is spent, and report. */

/* Each lane looks after some nodes in all the copies. Unless the walk `is_new`, the copies agree,
 * and mostly with the state too. */
OUTLINED void take_up(Lane *lane, Walk *walk, global const word *state, bool is_new) {
    Team *team = lane->team;
    word count = WALK_HEADER(lane)->node_count;
    FOR_LANES(number, count) {
        global Cell *copies = &OWN(lane->cells, number) - LANE;
        if (is_new || copies->sum != state[number]) {
            Cell cell = {state[number], value_for(lane, lane->nodes + number, state[number])};
            ROLLED_FOR(i32 copy = 0; copy < TEAM_SIZE; copy++)
                copies[copy] = cell;
        }
    }
    walk->now.violations = 0;
    ROLLED_FOR(i32 number = LANE; number - LANE < count; number += TEAM_SIZE) {
        bool is_violated = number < count && excess_for(lane, number, state[number]);
        word place = walk->now.violations + team_running_sum(team, is_violated) - 1;
        if (number < count)
            walk->places[number] = is_violated ? place : -1;
        if (is_violated)
            walk->violated[place] = number;
        walk->now.violations += team_count(team, is_violated);
    }
    walk->work += count / TEAM_SIZE;
}

/* Every lane makes this move, and so nothing is left to chance. */
INLINE void set_target(Lane *lane, Walk *walk, word target) {
    word number = WALK_HEADER(lane)->target;
    lane->capacity = (i32)WALK_HEADER(lane)->capacity;
    begin_move(lane);
    set_sum(lane, number, clamped(target, lane->nodes[number].low, lane->nodes[number].high));
    evaluate(lane);
    undo_move(lane);
    if (!lane->failed && lane->top > 0)
        commit(lane, walk, 0, walk->now.objective);
}

INLINE Lane form_lane(Team *team, global const word *image, global word *memory) {
    global const WalkHeader *header = (global const WalkHeader *)image;
    global word *cells = memory + SHARED_WORDS_PER_NODE * header->node_count;
    global word *trail = cells + WORDS_PER_CELL * TEAM_SIZE * header->node_count;
    global word *heap = trail + sizeof(Swap) / sizeof(word) * TEAM_SIZE * header->capacity;
    return (Lane){
        .team = team,
        .image = image,
        .nodes = (global const Node *)(image + header->nodes),
        .units = image + header->units,
        .weights = memory,
        .cells = (global Cell *)cells + LANE,
        .trail = (global Swap *)trail + LANE,
        .heap = heap + LANE,
        .capacity = (i32)header->capacity,
    };
}

INLINE void run_walker(global const word *image, global word *control, global const word *inbox,
                       global word *all_memory, global word *outbox, i32 number, i32 teams,
                       Team *team) {
    global const WalkOrders *orders = (global const WalkOrders *)control;
    global Walker *walker = (global Walker *)(orders + 1) + number;
    global word *memory = all_memory + number * orders->team_words;
    Lane lane = form_lane(team, image, memory);
    global const WalkHeader *header = WALK_HEADER(&lane);
    word count = header->node_count;
    Walk walk = {
        .orders = walker,
        .usual_size = (float)walker->usual_size,
        .weights = memory,
        .violated = memory + count,
        .places = memory + 2 * count,
        .saved = outbox + (orders->half_in_use * teams + number) * count,
        .now.violations = walker->violations,
        .temperature = (float)walker->temperature / FIXED_ONE,
        .pressure = (float)walker->pressure / FIXED_ONE,
    };
    team->seed[LANE] = scatter((u32)walker->seed, (u32)LANE);
    if (walker->source != SOURCE_OWN)
        take_up(&lane, &walk,
                walker->source == SOURCE_INBOX
                    ? inbox
                    : outbox + (!orders->half_in_use * teams + walker->source) * count,
                walker->work == 0);
    FOR_LANES(node, walker->forgets ? count : 0)
        walk.weights[node] = first_weight(&lane, node);
    team_sync();
    walk.now.objective = objective_of(&lane);
    walk.best = walk.now;
    walk.unsaved = true;

    word target = anneals(&walk) ? -WALK_LIMIT : walker->target;
    bool is_first = true;
    ROLLED_FOR(word end = walk.work + orders->budget; walk.work < end; is_first = false) {
        bool is_solved = walk.now.violations == 0;
        if (header->objective < 0 && is_solved)
            break;
        if (is_solved && !anneals(&walk))
            target = larger(target, walk.now.objective + 1);
        if (header->objective >= 0 && (is_first || (is_solved && !anneals(&walk))))
            set_target(&lane, &walk, target);
        take_step(&lane, &walk);
    }
    if (walk.unsaved)
        save_state(&lane, &walk);
    team_sync();
    if (LANE == 0) {
        walker->seed = draw(team);
        walker->temperature = (word)(walk.temperature * FIXED_ONE);
        walker->pressure = (word)(walk.pressure * FIXED_ONE);
        walker->violations = walk.now.violations;
        walker->usual_size = (word)walk.usual_size;
        walker->best = walk.best;
        walker->work = 1 + walk.work;
    }
}
