/* One team's part in a launch: resume, search, and save what the host needs. */

typedef struct {
    global const word *image;
    global word *control; /* Orders, Tally, and a Report for each team. */
    global const word *inbox;
    global const word *bulletin;
    global word *memory;
    global word *outbox;
    global word *paths;
} Buffers;

INLINE global Resume *resume_of(Team *team) {
    return (global Resume *)(team->memory + team->shape->size - RESUME_WORDS);
}

INLINE void set_up_memory(Team *team) {
    global const Header *header = HEADER(team);
    FOR_LANES(slot, team->shape->stored)
        team->memory[slot] = slot < header->slot_count ? team->image[header->root + slot] : 0;
    FOR_LANES(variable, header->variable_count)
        IN_MEMORY(team, word, weights)[variable] = IN_MEMORY(team, word, marks)[variable] = 0;
    FOR_LANES(at, RESUME_WORDS)
        ((global word *)resume_of(team))[at] = 0;
    team_sync();
}

INLINE void resume(Team *team, Search *search) {
    global const Suspended *saved = &resume_of(team)->suspended;
    search->at = resume_of(team)->position;
    if (LANE == 0) {
        team->head = (i32)saved->head;
        team->top = (i32)saved->top;
        team->keeps_order = (i32)saved->keeps_order;
        for (i32 queue = 0; queue < QUEUE_COUNT; queue++) {
            team->queue_heads[queue] = (i32)saved->queue_heads[queue];
            team->queue_tails[queue] = (i32)saved->queue_tails[queue];
        }
    }
    if (LOCAL_STORE)
        FOR_LANES(slot, team->shape->stored)
            STORE(team)[slot] = team->memory[slot];
    team_sync();
}

INLINE void suspend(Team *team, Search *search) {
    rewind_queues(team);
    if (LOCAL_STORE)
        FOR_LANES(slot, team->shape->stored)
            team->memory[slot] = STORE(team)[slot];
    if (LANE != 0)
        return;
    global Suspended *saved = &resume_of(team)->suspended;
    resume_of(team)->position = search->at;
    saved->head = team->head;
    saved->keeps_order = team->keeps_order;
    saved->top = team->top;
    for (i32 queue = 0; queue < QUEUE_COUNT; queue++) {
        saved->queue_heads[queue] = team->queue_heads[queue];
        saved->queue_tails[queue] = team->queue_tails[queue];
    }
}

/* Deep paths mostly stay as they were, and whole they would take longer to send than to search. */
INLINE void send_path(Team *team, Search *search, global word *paths) {
    Report *report = &search->report;
    word changed = report->length - report->kept;
    report->first_step = take_from_tally(team, &search->tally->steps, changed);
    copy_words((global word *)((global Step *)paths + report->first_step),
               (global word *)(IN_MEMORY(team, Step, path) + report->kept),
               (i32)changed * (i32)(sizeof(Step) / sizeof(word)));
}

INLINE void run_team(Buffers buffers, i32 number, i32 teams, Team *team) {
    global const Orders *orders = (global const Orders *)buffers.control;
    global Tally *tally = (global Tally *)(buffers.control + sizeof(Orders) / sizeof(word));
    global Report *report = (global Report *)(tally + 1) + number;
    global word *memory = buffers.memory + (size_t)number * (size_t)orders->shape.size;
    if (report->berth.rests)
        return;
    Search search = {.orders = orders,
                     .tally = tally,
                     .inbox = buffers.inbox,
                     .bulletin = buffers.bulletin,
                     .outbox = buffers.outbox,
                     .teams = teams,
                     .report = *report};
    form_team(team, buffers.image, &orders->shape, memory, (u32)search.report.seed);
    if (LANE == 0)
        team->broken_line = &tally->broken_line;
    team_sync();
    if (search.report.status == STATUS_NEW) {
        set_up_memory(team);
        search.report.status = STATUS_IDLE;
    }
    resume(team, &search);
    search.at.exploring = number >= orders->complete_teams;
    search_until_stopped(team, &search);
    suspend(team, &search);

    if (search.report.status != STATUS_IDLE && !search.at.exploring)
        send_path(team, &search, buffers.paths);
    search.report.seed = (word)team->seed[LANE];
    search.report.effort.work = team->work[LANE];
    search.report.effort.prunings = team->prunings;
    search.report.effort.propagations = team_count(team, team->propagations[LANE]);
    if (LANE == 0)
        *report = search.report;
}
