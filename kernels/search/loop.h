/* The depth-first loop, for subproblems and episodes alike. It has one call of `propagate`,
 * because devices inline everything. */

/* How much work a team does between two looks at the tally. */
#define WORK_BETWEEN_CHECKS 256

INLINE bool should_stop(Team *team, Search *search) {
    if (team->work[LANE] >= search->orders->budget) {
        stop_launch(search);
        return true;
    }
    return team->work[LANE] >= search->orders->least_work &&
           team_any(team, LANE == 0 && search->tally->stop);
}

INLINE void charge_tactic(Team *team, Search *search, i32 *charged) {
    if (search->at.exploring)
        count_for_tactic(&tally_of(search)->work,
                         (team->work[LANE] - *charged + WORK_UNIT / 2) / WORK_UNIT);
    *charged = team->work[LANE];
}

INLINE void check_fixpoint(Team *team) {
    FOR_LANES(bound, 2 * HEADER(team)->variable_count) {
        word value = lower(team, plain(bound));
        invariant(team, value >= team->image[HEADER(team)->root + bound]);
        invariant(team, contains(team, plain(bound), value));
    }
    FOR_LANES(at, team->shape->stored - HEADER(team)->slot_count)
        invariant(team, *flags_of(team, at * BITS_PER_PART) == 0);
    team_sync();
}

/* At a fixpoint: takes the next step down, or says how to go on from a solution. */
INLINE Then advance(Team *team, Search *search) {
    Position *at = &search->at;
    if (CHECKED)
        check_fixpoint(team);
    if (at->fixing) {
        at->fixing = false;
        fix_neighbourhood(team, (Tactic)at->tactic, neighbourhood_size(search));
        return THEN_PROPAGATE;
    }
    if (at->depth == search->report.length) {
        i32 cursor = (i32)at->cursor;
        Branch branch;
        bool open = choose_branch(team, at->style, &cursor, &branch);
        at->cursor = cursor;
        if (!open)
            return handle_solution(team, search);
        push_branch(team, search, branch);
    }
    return THEN_DESCEND;
}

INLINE void note_failure(Team *team, Search *search) {
    search->report.effort.failures++;
    search->at.failures_left -= search->at.exploring;
    if (search->at.exploring || HEADER(team)->plans[COURSE_ANNOTATED].weighted)
        weigh_failure(team);
}

INLINE void search_until_stopped(Team *team, Search *search) {
    Report *report = &search->report;
    Position *at = &search->at;
    i32 next_check = WORK_BETWEEN_CHECKS, charged = 0;
    /* A change that `propagate` has not looked at may have failed, and that is not saved. */
    for (bool may_stop = false;;) {
        if (may_stop && team->work[LANE] >= next_check) {
            if (should_stop(team, search))
                break;
            next_check = team->work[LANE] + WORK_BETWEEN_CHECKS;
        }
        if (report->status == STATUS_IDLE) {
            if (!(at->exploring ? begin_episode(team, search) : take_subproblem(team, search)))
                break;
            report->status = STATUS_BUSY;
        }
        if (!at->exploring && at->facts_version != search->orders->facts_version)
            restart_under_facts(team, search);
        if (search->orders->goal == GOAL_OPTIMISE && LANE == 0)
            at_least(team, HEADER(team)->objective,
                     at->exploring ? at->target : search->tally->target, 0);
        team->work[LANE] += 4;
        Outcome outcome = propagate(team, (i32)at->mark, next_check, 0);
        may_stop = outcome == OUTCOME_PAUSED;
        if (outcome == OUTCOME_PAUSED)
            continue;
        if (outcome == OUTCOME_FULL ||
            report->length + STEPS_PER_BRANCH > team->shape->path_capacity) {
            report->status = STATUS_CRAMPED;
            stop_launch(search);
            break;
        }
        Then then = THEN_BACKTRACK;
        if (outcome == OUTCOME_FAILED)
            note_failure(team, search);
        else
            then = advance(team, search);
        if (then == THEN_WAIT) {
            stop_launch(search);
            break;
        }
        if (then == THEN_PROPAGATE)
            continue;
        bool cut_off = at->exploring && at->failures_left <= 0;
        if (then == THEN_DESCEND ||
            (then != THEN_FINISH && !cut_off &&
             backtrack(team, search, then == THEN_SKIP_HIDDEN ? STEP_HIDDEN : 0))) {
            descend(team, search);
            continue;
        }
        may_stop = true;
        if (at->exploring)
            end_episode(search, !cut_off);
        charge_tactic(team, search, &charged);
        report->status = STATUS_IDLE;
    }
    charge_tactic(team, search, &charged);
}
