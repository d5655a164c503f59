/* Exploring: short episodes that look for solutions and prove nothing.
 *
 * An episode is a dive from the root, or a search of a neighbourhood of the team's own solution.
 * The host sets each tactic's chance and size from what the episodes report. That solution comes
 * from the pool or, on an island, from the team that keeps the island's.
 */

/* Fruitless episodes at the best known objective, after which a team may accept a worse one. */
#define EPISODES_BEFORE_KICK 48
/* A team that keeps a solution worse than the pool's does so for up to 2^this episodes. */
#define PATIENCE_BITS 7

INLINE Tactic draw_tactic(Team *team, Search *search) {
    global const TacticOrders *tactics = tactics_of(search);
    i32 count = search->report.has_solution ? TACTIC_COUNT : DIVE_COUNT, total = 0;
    i32 tactic = search->report.berth.kick ? DIVE_COUNT : 0;
    ROLLED_FOR(i32 at = tactic; at < count; at++)
        total += (i32)tactics[at].weight;
    ROLLED_FOR(i32 lot = draw_below(team, total);
               tactic + 1 < count && lot >= tactics[tactic].weight; tactic++)
        lot -= (i32)tactics[tactic].weight;
    return (Tactic)tactic;
}

INLINE Style draw_style(Team *team, Tactic tactic, bool may_be_guided) {
    bool dive = tactic < DIVE_COUNT;
    bool weighted = dive ? tactic == TACTIC_WEIGHTED_DIVE : one_in(team, 3);
    bool greedy = dive ? tactic == TACTIC_GREEDY_DIVE : !weighted && one_in(team, 3);
    Course course = weighted ? COURSE_FREE : greedy ? COURSE_OBJECTIVE : COURSE_ANNOTATED;
    Style style = {course, weighted ? VARIABLE_WEIGHTED_DEGREE : AS_PLANNED, AS_PLANNED, 0, false};
    style.noise = 4 << draw_below(team, 8);
    style.guided = may_be_guided && one_in(team, dive ? 2 : 4);
    if (weighted || one_in(team, 4)) {
        const ValueSelection selections[] = {VALUE_MIN,    VALUE_MIN,    VALUE_MAX,
                                             VALUE_RANDOM, VALUE_RANDOM, VALUE_LOWER_HALF};
        i32 lot = draw_below(team, 8);
        style.value_selection = lot < 6 ? (word)selections[lot] : AS_PLANNED;
    }
    if (greedy && one_in(team, 2))
        style.variable_selection = VARIABLE_RANDOM;
    else if (!weighted && one_in(team, 4))
        style.variable_selection =
            one_in(team, 2) ? VARIABLE_FEWEST_VALUES : VARIABLE_WEIGHTED_DEGREE;
    return style;
}

INLINE void take_up(Team *team, Search *search, global const word *values, word objective) {
    copy_words(IN_MEMORY(team, word, solution), values, (i32)HEADER(team)->variable_count);
    search->report.objective = objective;
    search->report.has_solution = true;
    search->at.fruitless = search->at.patience = 0;
}

/* Takes up a solution of the pool, unless the team's own deserves more time. */
INLINE void consult_pool(Team *team, Search *search) {
    i32 variables = (i32)HEADER(team)->variable_count, size = (i32)search->orders->pool_size;
    global const word *pool = search->bulletin + 2 * variables;
    Position *at = &search->at;
    if (size == 0 || (search->report.has_solution &&
                      (search->report.objective >= pool[0] || at->fruitless < at->patience)))
        return;
    global const word *entry =
        pool + (one_in(team, 2) ? 0 : draw_below(team, size)) * (size_t)(variables + 1);
    take_up(team, search, entry + 1, entry[0]);
    at->patience = one_in(team, 4) ? 1 << draw_below(team, PATIENCE_BITS) : 0;
}

INLINE void consult_keeper(Team *team, Search *search) {
    Berth berth = search->report.berth;
    i64 distance = (i64)berth.keeper * team->shape->size;
    if (!search->report.has_solution || search->report.objective < berth.objective)
        take_up(team, search, IN_MEMORY(team, word, solution) + distance, berth.objective);
}

INLINE i32 neighbourhood_size(const Search *search) {
    word size = tactics_of(search)[search->at.tactic].size;
    return (i32)smaller(size * larger(search->report.berth.kick, 1), WHOLE);
}

/* Returns false if the team has made its kick, and waits for the host. */
INLINE bool begin_episode(Team *team, Search *search) {
    Position *at = &search->at;
    Report *report = &search->report;
    if (report->berth.kick && report->fresh)
        return false;
    return_to_root(team, search);
    report->length = report->floor = 0;
    /* A fresh solution must stay until the host has seen it. */
    if (!report->fresh && report->berth.keeper)
        consult_keeper(team, search);
    else if (!report->fresh)
        consult_pool(team, search);
    Tactic tactic = draw_tactic(team, search);
    at->tactic = tactic;
    at->fixing = tactic >= DIVE_COUNT;
    at->improved = false;
    at->stride = larger(at->stride, 1);
    /* Mostly short searches, and now and then a longer one. */
    at->failures_left = tactics_of(search)[tactic].failures << lowest_bit(draw(team) | 1u << 6) / 2;
    at->target = report->has_solution ? report->objective + at->stride : -BEYOND;
    bool improving = true;
    if (tactic >= DIVE_COUNT) {
        if (report->berth.kick || (at->fruitless >= EPISODES_BEFORE_KICK && !report->fresh &&
                                   one_in(team, EPISODES_BEFORE_KICK))) {
            at->target = -BEYOND;
            at->patience = 1 << PATIENCE_BITS;
            improving = false;
        } else if (one_in(team, 4)) {
            at->target = report->objective;
            improving = false;
        }
    }
    /* Guidance towards a solution that is itself acceptable would only find it again. */
    at->style = draw_style(team, tactic, report->has_solution && improving);
    return true;
}

INLINE void count_for_tactic(volatile global word *field, word amount) {
    if (LANE == 0)
        launch_add(counter(field), amount);
}

INLINE void end_episode(Search *search, bool exhausted) {
    volatile global TacticTally *tally = tally_of(search);
    /* A kick says nothing about the tactic's size. */
    count_for_tactic(exhausted ? &tally->exhausted : &tally->cut_off, !search->report.berth.kick);
    if (search->at.improved)
        count_for_tactic(&tally->improved, 1);
    else
        search->at.fruitless = smaller(search->at.fruitless + 1, BEYOND);
    search->at.stride = larger(1, search->at.stride / 4);
}

/* The team has just made a solution of this objective its own. */
INLINE void raise_episode_target(Search *search, word objective) {
    Position *at = &search->at;
    if (!search->report.has_solution || objective != search->report.objective)
        at->fruitless = 0;
    if (search->report.has_solution && objective > search->report.objective) {
        /* Success after success doubles the step, so that a wide objective does not creep. */
        at->stride = at->improved ? smaller(2 * at->stride, BEYOND / 4) : at->stride;
        at->improved = true;
    }
    at->target = objective + at->stride;
    at->failures_left = larger(at->failures_left, tactics_of(search)[at->tactic].failures);
}
