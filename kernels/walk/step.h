/* A step of a walk: each lane scores a move, and all make the best that passes.
 *
 * A move is one change and a chain of repairs (Davies, Didier and Perron, "ViolationLS", CPAIOR
 * 2024). It passes as in simulated annealing, on the objective and the weighted violations. Nodes
 * that stay violated gain weight (Morris, AAAI 1993). No setting has the model's units: the
 * temperature follows the share of moves that should lose objective, and the pressure on
 * violations rises while there are any and falls while there are none.
 */

/* Proposals that a lane may see turned down unscored, before it lets the others go on. */
#define PROPOSALS_PER_STEP 24
#define ATTEMPTS_PER_REPAIR 3
/* The relative change of temperature for each move that loses objective. */
#define COOLING 0.015f
#define LEAST_TEMPERATURE 0.02f
/* The relative change of pressure for each scored move. */
#define PRESSURE_RISE 0.0001f
#define PRESSURE_FALL 0.0002f
#define LEAST_PRESSURE 0.0001f
/* Where it chases a target, the temperature as a share of the first weight. */
#define NOISE 0.15f
/* A weight gains its first value, and this part of itself. */
#define WEIGHT_GROWTH 100
#define GREATEST_WEIGHT ((word)1 << 32)
#define GREATEST_SCALE 1e13f
/* A move may always make this many times the changes that the last few have made. */
#define ROOM_FACTOR 3
#define SIZE_MEMORY 64
#define LEAST_SIZE 8
/* Copying this many nodes is a unit of work. */
#define NODES_PER_WORK 4

/* The same in all lanes. */
typedef struct {
    global const Walker *orders;
    global word *weights;
    global word *violated;
    global word *places; /* Of each node among the violated, or -1. */
    global word *saved;
    Standing now;
    Standing best;
    bool unsaved; /* The present state is the best, and its only copy. */
    float temperature;
    float pressure;
    float usual_size;
    i32 stale; /* Proposals since the last progress. */
    word work;
    word next_save;
} Walk;

INLINE bool anneals(const Walk *walk) { return walk->orders->odds > 0; }

INLINE bool is_worse(Standing one, Standing other) {
    return one.violations != other.violations ? one.violations > other.violations
                                              : one.objective < other.objective;
}

INLINE word objective_of(const Lane *lane) {
    word number = WALK_HEADER(lane)->objective;
    return number < 0 ? 0 : value_for(lane, lane->nodes + number, sum_of(lane, number));
}

/* Exponentially distributed, near enough, and with no library's rounding. */
INLINE float draw_exponential(Team *team) {
    u32 bits = draw(team) | 1;
    i32 whole = highest_bit(bits);
    return 0.693f * (33.0f - (float)whole - (float)(bits << (31 - whole)) / 2147483648.0f);
}

INLINE Wish wish_to_mend(const Lane *lane, word number) {
    return (Wish){number, value_for(lane, lane->nodes + number, sum_of(lane, number))};
}

INLINE Wish draw_wish(Lane *lane, const Walk *walk) {
    global const WalkHeader *header = WALK_HEADER(lane);
    Team *team = lane->team;
    if (walk->now.violations > 0 && !one_in(team, anneals(walk) ? 2 : 8))
        return wish_to_mend(lane, walk->violated[draw_below(team, (i32)walk->now.violations)]);
    word number = lane->image[header->movable + draw_below(team, (i32)header->movable_count)];
    if (header->objective < 0 || lane->nodes[number].function != FUNCTION_INPUT || one_in(team, 2))
        return (Wish){number, ANY_VALUE};
    word room = lane->nodes[header->objective].high - walk->now.objective;
    return (Wish){header->objective, walk->now.objective + draw_step(lane, room)};
}

/* A node that the move in hand has made worse, or -1. */
INLINE word draw_broken(Lane *lane) {
    i32 at = draw_below(lane->team, lane->top);
    ROLLED_FOR(i32 left = lane->top; left > 0; left--, at = at > 0 ? at - 1 : lane->top - 1) {
        Swap swap = OWN(lane->trail, at);
        word number = swap.slot >> 1, excess;
        lane->work++;
        if (swap.slot % 2 == 0 && (excess = excess_for(lane, number, sum_of(lane, number))) &&
            excess > excess_for(lane, number, swap.other))
            return number;
    }
    return -1;
}

typedef struct {
    bool passes;
    float energy; /* What it makes worse, in temperatures. */
    float margin; /* The energy less what this draw allowed. */
    Standing standing;
} Score;

/* Begins a move with the first change that its arcs' costs do not rule out. Returns by how many
 * temperatures the move may make things worse, or -1 if it found no change. */
INLINE float propose(Lane *lane, const Walk *walk) {
    float allowed = -1;
    ROLLED_FOR(i32 left = PROPOSALS_PER_STEP; left > 0 && allowed < 0; left--, lane->proposals++) {
        float drawn = draw_exponential(lane->team);
        Wish wish = draw_wish(lane, walk);
        bool is_priced = wish.value == ANY_VALUE && anneals(walk);
        if (aim(lane, wish, is_priced ? (word)(drawn * walk->temperature) : ANY_COST))
            allowed = drawn;
    }
    return allowed;
}

/* Adds a change that mends something which the move has broken. */
INLINE bool repair(Lane *lane) {
    word broken = draw_broken(lane);
    bool has_changed = false;
    ROLLED_FOR(i32 left = broken < 0 ? 0 : ATTEMPTS_PER_REPAIR; left > 0 && !has_changed; left--)
        has_changed = aim(lane, wish_to_mend(lane, broken), ANY_COST);
    return has_changed;
}

/* Leaves the move made. No lane leaves the loop early, so that a GPU's go through it together. */
INLINE Score try_move(Lane *lane, const Walk *walk) {
    Score score = {false, 0, 0, walk->now};
    float temperature = anneals(walk) ? walk->temperature : NOISE;
    float pressure = (anneals(walk) ? walk->pressure : 1.0f) / FIRST_WEIGHT;
    begin_move(lane);
    float allowed = propose(lane, walk);
    bool is_open = allowed >= 0;
    ROLLED_FOR(word links = walk->orders->links; team_any(lane->team, is_open); links--) {
        if (is_open) {
            evaluate(lane);
            score.standing =
                (Standing){walk->now.violations + lane->violations, objective_of(lane)};
            float loss =
                anneals(walk) ? (float)(walk->now.objective - score.standing.objective) : 0;
            score.energy = (loss + pressure * (float)(i64)lane->penalty) / temperature;
            score.margin = score.energy - allowed;
            score.passes = !lane->failed && score.margin <= 0;
        }
        is_open = is_open && !lane->failed && !score.passes && links > 0 && repair(lane);
    }
    return score;
}

INLINE void save_state(Lane *lane, Walk *walk) {
    word count = WALK_HEADER(lane)->node_count;
    FOR_LANES(number, count)
        walk->saved[number] = sum_of(lane, number);
    walk->unsaved = false;
    walk->work += count / (NODES_PER_WORK * TEAM_SIZE);
    walk->next_save = walk->work + count / TEAM_SIZE;
}

/* The first lane's task. */
INLINE void relist(const Lane *lane, const Walk *walk, word number, i32 *count) {
    word place = walk->places[number];
    if (excess_for(lane, number, sum_of(lane, number))) {
        if (place < 0)
            walk->violated[walk->places[number] = (*count)++] = number;
    } else if (place >= 0) {
        word last = walk->violated[--*count];
        walk->violated[walk->places[last] = place] = last;
        walk->places[number] = -1;
    }
}

INLINE word from_lane(Team *team, i32 chosen, word value) {
    return team_fold(team, FOLD_SUM, LANE == chosen ? value : 0);
}

/* Makes the move that the chosen lane has just taken back, unless that would lose the best state
 * when it is too soon to save it. */
OUTLINED_ON_GPU void commit(Lane *lane, Walk *walk, i32 chosen, word objective) {
    Team *team = lane->team;
    Standing next = {from_lane(team, chosen, walk->now.violations + lane->violations),
                     from_lane(team, chosen, objective)};
    i32 length = (i32)from_lane(team, chosen, lane->top), count = (i32)walk->now.violations;
    global const Swap *trail = lane->trail - LANE + chosen;
    if (walk->unsaved && is_worse(next, walk->now)) {
        if (walk->work < walk->next_save)
            return;
        save_state(lane, walk);
    }
    team_sync();
    ROLLED_FOR(i32 at = 0; at < length; at++)
        *half_of_cell(lane, OWN(trail, at).slot) = OWN(trail, at).other;
    ROLLED_FOR(i32 at = 0; at < length && LANE == 0 && (count > 0 || next.violations > 0); at++)
        if (OWN(trail, at).slot % 2 == 0)
            relist(lane, walk, OWN(trail, at).slot >> 1, &count);
    team_sync();
    walk->work += length / 2;
    walk->now = next;
    if (is_worse(walk->best, next))
        walk->best = next, walk->unsaved = true;
}

INLINE void raise_weights(Lane *lane, Walk *walk) {
    team_sync();
    FOR_LANES(at, walk->now.violations) {
        word number = walk->violated[at], weight = walk->weights[number];
        weight += first_weight(lane, number) + weight / WEIGHT_GROWTH;
        walk->weights[number] = smaller(weight, GREATEST_WEIGHT);
    }
    team_sync();
    walk->work += walk->now.violations / TEAM_SIZE;
}

INLINE float within_scale(float value, float least) {
    return value < least ? least : value > GREATEST_SCALE ? GREATEST_SCALE : value;
}

/* Of so many proposals, `losses` passed at the objective's expense. */
INLINE void regulate(Walk *walk, i32 proposals, i32 losses) {
    float warming = COOLING * (float)proposals / (float)walk->orders->odds;
    float temperature = walk->temperature * (1 + warming) / (1 + COOLING * (float)losses);
    walk->temperature = within_scale(temperature, LEAST_TEMPERATURE);
    float rise = walk->now.violations > 0 ? PRESSURE_RISE : -PRESSURE_FALL;
    walk->pressure = within_scale(walk->pressure * (1 + rise * TEAM_SIZE), LEAST_PRESSURE);
}

INLINE void take_step(Lane *lane, Walk *walk) {
    Team *team = lane->team;
    i32 proposals_before = lane->proposals;
    lane->work = 0;
    /* A move of twice the size gets half the chances, so that no kind takes all the time. */
    float room = ROOM_FACTOR * (walk->usual_size + LEAST_SIZE);
    room *= (float)(1 << lowest_bit(scatter((u32)walk->work, 0) | 1u << 16));
    lane->capacity = (i32)smaller((word)room, WALK_HEADER(lane)->capacity);
    Score score = try_move(lane, walk);
    i32 size = team_max(team, lane->failed ? 0 : lane->top);
    walk->usual_size += size ? ((float)size - walk->usual_size) / SIZE_MEMORY : 0;
    undo_move(lane);
    walk->work += 8 + team_max(team, lane->work + lane->top);
    i32 proposals = team_count(team, lane->proposals - proposals_before);
    i32 losses = team_count(team, score.passes && score.energy > 0 &&
                                      score.standing.objective < walk->now.objective);
    if (anneals(walk))
        regulate(walk, proposals, losses);
    bool progresses = team_any(team, score.passes && score.energy < 0);
    word rank = (word)(score.margin < -GREATEST_SCALE ? -GREATEST_SCALE : score.margin * 16) - 1;
    rank = team_min(team, score.passes ? rank * TEAM_SIZE + LANE : 0);
    if (rank < 0)
        commit(lane, walk, (i32)(rank & (TEAM_SIZE - 1)), score.standing.objective);
    walk->stale = progresses || walk->now.violations == 0 ? 0 : walk->stale + proposals;
    if (walk->stale > walk->orders->patience) {
        raise_weights(lane, walk);
        walk->stale = 0;
    }
}
