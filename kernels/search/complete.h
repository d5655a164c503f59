/* Complete search: taking subproblems from the inbox. */

/* Replays the path under the bounds that other workers have proved for the root. */
INLINE void restart_under_facts(Team *team, Search *search) {
    return_to_root(team, search);
    search->at.facts_version = search->orders->facts_version;
    if (search->at.facts_version)
        FOR_LANES(bound, 2 * HEADER(team)->variable_count)
            at_least(team, plain(bound), search->bulletin[bound], 0);
}

INLINE bool take_subproblem(Team *team, Search *search) {
    i32 place = take_from_tally(team, &search->tally->taken, 1);
    if (place >= search->orders->queued) {
        if (take_from_tally(team, &search->tally->idle, 1) + 1 >= search->orders->idle_limit)
            stop_launch(search);
        return false;
    }
    word first = search->inbox[place], words = search->inbox[place + 1] - first;
    copy_words(IN_MEMORY(team, word, path), search->inbox + first, (i32)words);
    search->report.length = words / (word)(sizeof(Step) / sizeof(word));
    search->report.floor = search->report.kept = 0;
    search->report.ticket = search->teams + place;
    search->report.effort.subproblems++;
    search->at.style = (Style){COURSE_ANNOTATED, AS_PLANNED, AS_PLANNED, 0, false};
    search->at.tactic = TACTIC_COUNT;
    search->at.fixing = false;
    search->at.facts_version = -1;
    return true;
}
