/* The state of one team's search. It is saved when a launch ends, and the next resumes from it. */

typedef struct {
    word head;
    word queue_heads[QUEUE_COUNT];
    word top;
    word queue_tails[QUEUE_COUNT];
    word keeps_order;
} Suspended;

typedef struct {
    word depth;  /* The steps of the path that are imposed; the rest are still to be replayed. */
    word cursor; /* The items of the plan before it are fixed. */
    word mark;   /* The trail's length when the current level began. */
    word facts_version;
    word exploring;
    Style style;
    /* For exploring. */
    word tactic;
    word fixing; /* The neighbourhood is still to be fixed. */
    word target; /* The least objective that this episode accepts. */
    word stride; /* By how much the next solution is asked to improve. */
    word failures_left;
    word improved;
    word fruitless; /* Episodes since the team's solution last improved. */
    word patience;  /* How many of those before it takes up a better one from the pool. */
} Position;

typedef struct {
    Suspended suspended;
    Position position;
} Resume;

typedef char resume_fits[sizeof(Resume) <= RESUME_WORDS * sizeof(word) ? 1 : -1];

typedef struct {
    global const Orders *orders;
    volatile global Tally *tally;
    global const word *inbox;
    global const word *bulletin;
    global word *outbox;
    i32 teams;
    Report report;
    Position at;
} Search;

INLINE bool is_islander(const Search *search) {
    return search->report.berth.keeper || search->report.berth.kick;
}

INLINE global const TacticOrders *tactics_of(const Search *search) {
    return is_islander(search) ? search->orders->island_tactics : search->orders->tactics;
}

/* Of the episode in hand. */
INLINE volatile global TacticTally *tally_of(const Search *search) {
    volatile global Tally *tally = search->tally;
    return (is_islander(search) ? tally->island_tactics : tally->tactics) + search->at.tactic;
}

INLINE global word *counter(volatile global word *field) { return (global word *)field; }

/* Adds to a counter of the tally, and tells every lane its old value. */
INLINE i32 take_from_tally(Team *team, volatile global word *field, word amount) {
    return team_share(team, LANE == 0 ? (i32)launch_add(counter(field), amount) : 0);
}

INLINE void stop_launch(Search *search) {
    if (LANE == 0)
        launch_max(counter(&search->tally->stop), 1);
}

OUTLINED void copy_words(global word *target, global const word *source, i32 count) {
    FOR_LANES(at, count)
        target[at] = source[at];
    team_sync();
}

OUTLINED void write_solution(Team *team, global word *values) {
    FOR_LANES(variable, HEADER(team)->variable_count)
        values[variable] = STORE(team)[2 * variable];
    team->work[LANE] += (i32)HEADER(team)->variable_count / (8 * TEAM_SIZE);
    team_sync();
}
