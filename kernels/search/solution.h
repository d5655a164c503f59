/* What a team does at a solution. */

typedef enum {
    THEN_PROPAGATE, /* These two follow a fixpoint that is no solution. */
    THEN_DESCEND,
    THEN_BACKTRACK,
    THEN_SKIP_HIDDEN, /* Other completions of the same output are of no interest. */
    THEN_FINISH,
    THEN_WAIT, /* The outbox is full; the next launch comes to this solution again. */
} Then;

INLINE bool send_solution(Team *team, Search *search) {
    i32 place = take_from_tally(team, &search->tally->solutions, 1);
    if (place >= search->orders->solution_capacity)
        return false;
    global word *entry =
        search->outbox + (size_t)place * (size_t)(HEADER(team)->variable_count + 1);
    if (LANE == 0)
        entry[0] = search->report.ticket;
    write_solution(team, entry + 1);
    return true;
}

/* Tells the host how the store differs from the team's solution: the number of variables, the gain,
 * and each variable with its change. A number of 0 ends the list when the outbox is full. */
OUTLINED void send_difference(Team *team, Search *search, word gain) {
    global const word *solution = IN_MEMORY(team, word, solution);
    i32 variables = (i32)HEADER(team)->variable_count, count = 0;
    word room = search->orders->outbox_words;
    if (team_any(team, LANE == 0 && search->tally->difference_words >= room))
        return;
    FOR_LANES(variable, variables)
        count += STORE(team)[2 * variable] != solution[variable];
    i32 end = team_running_sum(team, count), total = team_count(team, count);
    /* So large a change would clash with nearly any other. */
    if (2 * total > variables || 16 * total > room)
        return;
    word start = take_from_tally(team, &search->tally->difference_words, 2 + 2 * total);
    bool fits = start + 2 + 2 * total <= room;
    if (LANE == 0 && start < room)
        search->outbox[start] = fits ? total : 0, search->outbox[start + 1] = gain;
    global word *entry = search->outbox + start + 2 + 2 * (end - count);
    FOR_LANES(variable, fits ? variables : 0)
        if (STORE(team)[2 * variable] != solution[variable])
            *entry++ = variable, *entry++ = STORE(team)[2 * variable] - solution[variable];
}

/* Keeps the solution where the host will look, before any team can prune by it. */
INLINE void keep_solution(Team *team, Search *search) {
    word objective = lower(team, HEADER(team)->objective);
    /* A full trail may have turned the bound away. */
    if (search->report.fresh && objective < search->report.objective)
        return;
    if (search->at.exploring && search->report.has_solution &&
        objective > search->report.objective && !is_islander(search))
        send_difference(team, search, objective - search->report.objective);
    write_solution(team, IN_MEMORY(team, word, solution));
    if (search->at.exploring)
        raise_episode_target(search, objective);
    search->report.has_solution = search->report.fresh = true;
    search->report.objective = objective;
    search->report.finder = search->at.tactic;
    if (LANE == 0)
        launch_max(counter(&search->tally->target), objective + 1);
}

INLINE Then handle_solution(Team *team, Search *search) {
    Goal goal = (Goal)search->orders->goal;
    if (goal == GOAL_OPTIMISE) {
        keep_solution(team, search);
        return search->report.berth.kick ? THEN_FINISH : THEN_BACKTRACK;
    }
    /* A count needs one solution to show, and is given no room for more. */
    bool wanted = goal != GOAL_COUNT ||
                  (search->orders->solution_capacity && !search->report.effort.solutions);
    if (wanted && !send_solution(team, search) && goal != GOAL_COUNT)
        return THEN_WAIT;
    search->report.effort.solutions++;
    if (goal != GOAL_FIRST)
        return THEN_SKIP_HIDDEN;
    stop_launch(search);
    return THEN_FINISH;
}
