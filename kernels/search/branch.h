/* Choosing the next decision, at a fixpoint. */

#define AS_PLANNED -1

/* How a search departs from its plan. */
typedef struct {
    word course;
    word variable_selection; /* A VariableSelection for the phases with leeway, or AS_PLANNED. */
    word value_selection;    /* Likewise a ValueSelection. */
    word noise;              /* If not 0: ties are random, and one value in this many is. */
    word guided;             /* Values of the team's solution come first. */
} Style;

typedef struct {
    Atom atom;
    bool hidden;
} Branch;

/* The weights' quotients keep this many bits. */
#define WEIGHT_PRECISION 16

/* The position of the first item from `cursor` on that needs a decision; the count if none does. */
OUTLINED i32 first_open(Team *team, global const Plan *plan, i32 cursor) {
    global const Item *items = IN_IMAGE(team, Item, plan->items);
    i32 count = (i32)plan->count;
    for (i32 start = cursor; start < count; start += TEAM_SIZE) {
        i32 at = start + LANE;
        bool open = at < count && !is_fixed(team, items[at].view) &&
                    (at >= plan->hinted || contains(team, items[at].view, items[at].hint));
        i32 first = team_fold_short(team, FOLD_MIN, open ? at : count);
        if (first < count) {
            team->work[LANE] += (start - cursor) / (4 * TEAM_SIZE);
            return first;
        }
    }
    team->work[LANE] += (count - cursor) / (4 * TEAM_SIZE);
    return count;
}

/* The item with the least key is picked. */
INLINE i64 key_of(Team *team, VariableSelection which, View view) {
    word variable = view.bound >> 1;
    global const Outline *outline = IN_IMAGE(team, Outline, HEADER(team)->outlines) + variable;
    switch (which) {
    case VARIABLE_SMALLEST: return lower(team, view);
    case VARIABLE_LARGEST: return -upper(team, view);
    case VARIABLE_HIGHEST_DEGREE: return -outline->degree;
    case VARIABLE_WIDEST_REGRET: return lower(team, view) - value_of_rank(team, view, 1);
    default: break;
    }
    i64 size = domain_size(team, view);
    if (which == VARIABLE_MOST_CONSTRAINED)
        return (smaller_sum(size, 0x7fffffff) << 32) - outline->degree;
    if (which == VARIABLE_WEIGHTED_DEGREE) {
        u32 weight = (u32)outline->degree + (u32)IN_MEMORY(team, word, weights)[variable];
        return ((u32)smaller_sum(size, (1 << WEIGHT_PRECISION) - 1) << WEIGHT_PRECISION) /
               (weight ? weight : 1);
    }
    return which == VARIABLE_MOST_VALUES ? -size : size;
}

/* Ties go to the first item at or after `origin`, going round. */
OUTLINED i32 select_item(Team *team, global const Item *items, i32 first, i32 end,
                         VariableSelection which, i32 origin) {
    i64 best_key = (i64)(~(u64)0 >> 1);
    i32 count = end - first, best_turn = count;
    FOR_LANES(turn, count) {
        View view = items[origin + turn - (origin + turn < end ? 0 : count)].view;
        if (is_fixed(team, view))
            continue;
        i64 key = key_of(team, which, view);
        if (key < best_key) {
            best_key = key;
            best_turn = turn;
        }
    }
    team->work[LANE] += count / (2 * TEAM_SIZE);
    bool wins = best_key == team_fold(team, FOLD_MIN, best_key);
    i32 at = origin + team_fold_short(team, FOLD_MIN, wins ? best_turn : count);
    return at < end ? at : at - count;
}

INLINE Atom atom_for_value(Team *team, View view, word value) {
    if (value == lower(team, view))
        return atom_at_most(view, value);
    return value == upper(team, view) ? atom_at_least(view, value) : atom_equal(view, value);
}

/* The value nearest to half of `doubled`; the lower one of two. */
INLINE word nearest_value(Team *team, View view, word doubled) {
    word low = lower(team, view), high = upper(team, view);
    word middle = larger(low, smaller(floor_quotient(doubled, 2), high)),
         rank = values_up_to(team, view, middle);
    word below = value_of_rank(team, view, rank - 1);
    if (below == high)
        return below;
    word above = value_of_rank(team, view, rank);
    return below + above < doubled ? above : below;
}

OUTLINED Atom select_values(Team *team, View view, ValueSelection how, word hint) {
    word low = lower(team, view), high = upper(team, view), middle = low + (high - low) / 2;
    if (how == VALUE_RANDOM_HALF)
        how = one_in(team, 2) ? VALUE_LOWER_HALF : VALUE_UPPER_HALF;
    switch (how) {
    case VALUE_MIN: return atom_at_most(view, low);
    case VALUE_MAX: return atom_at_least(view, high);
    case VALUE_NOT_MIN: return atom_at_least(view, low + 1);
    case VALUE_NOT_MAX: return atom_at_most(view, high - 1);
    case VALUE_LOWER_HALF: return atom_at_most(view, middle);
    case VALUE_UPPER_HALF: return atom_at_least(view, middle + 1);
    case VALUE_INTERVAL: {
        word end = end_of_first_run(team, view);
        return atom_at_most(view, end < high ? end : middle);
    }
    case VALUE_MIDDLE:
    case VALUE_NEAREST_HINT:
        return atom_for_value(
            team, view, nearest_value(team, view, how == VALUE_MIDDLE ? low + high : 2 * hint));
    default: break;
    }
    word size = domain_size(team, view), rank = (size - 1) / 2;
    if (how == VALUE_RANDOM || how == VALUE_NOT_RANDOM) {
        u64 bits = draw(team);
        rank = WIDE ? (word)((bits << 32 | draw(team)) % (u64)size) : scaled((u32)bits, (i32)size);
    }
    word value = value_of_rank(team, view, rank);
    Atom atom = atom_for_value(team, view, value);
    if (how == VALUE_MEDIAN || how == VALUE_RANDOM)
        return atom;
    /* Without a bitmap, an inner value is avoided by first going below it. */
    return value > low && value < high && !has_bitmap(team, view) ? atom_at_most(view, value - 1)
                                                                  : opposite(atom);
}

/* Advances the cursor past the fixed items. Returns false if there are no others.
 * Inlined beside `push_branch`, it makes the optimiser of NVIDIA's driver 580 loop for ever. */
OUTLINED bool choose_branch(Team *team, Style style, i32 *cursor, Branch *branch) {
    global const Plan *plan = HEADER(team)->plans + style.course;
    global const Item *items = IN_IMAGE(team, Item, plan->items);
    i32 at = *cursor = first_open(team, plan, *cursor);
    if (at == plan->count)
        return false;
    Phase phase = *IN_IMAGE(team, Phase, items[at].phase);
    VariableSelection which =
        (VariableSelection)(phase.leeway == LEEWAY_NONE || style.variable_selection == AS_PLANNED
                                ? phase.variable_selection
                                : style.variable_selection);
    ValueSelection how =
        (ValueSelection)(phase.leeway != LEEWAY_BOTH || style.value_selection == AS_PLANNED
                             ? phase.value_selection
                             : style.value_selection);
    if (which == VARIABLE_RANDOM) {
        at = first_open(team, plan, at + draw_below(team, (i32)phase.end - at));
        at = at < phase.end ? at : *cursor;
    } else if (which != VARIABLE_FIRST) {
        i32 origin = at + (style.noise ? draw_below(team, (i32)phase.end - at) : 0);
        at = select_item(team, items, at, (i32)phase.end, which, origin);
    }
    View view = items[at].view;
    if (style.noise && phase.leeway != LEEWAY_NONE && one_in(team, (i32)style.noise))
        how = VALUE_RANDOM;
    word known = style.guided && phase.leeway != LEEWAY_VARIABLE
                     ? from_variable(view, IN_MEMORY(team, word, solution)[view.bound >> 1])
                     : BEYOND;
    branch->atom = contains(team, view, known) ? atom_for_value(team, view, known)
                                               : select_values(team, view, how, items[at].hint);
    branch->hidden = phase.hidden;
    return true;
}

/* For dom_w_deg (Boussemart et al., ECAI 2004): the failed propagator's variables weigh more. */
INLINE void weigh_failure(Team *team) {
    word record = team->culprit;
    if (record < 0)
        return;
    global const Propagator *propagator =
        IN_IMAGE(team, Propagator, HEADER(team)->propagators) + team->image[record] / KIND_LIMIT;
    global word *weights = IN_MEMORY(team, word, weights);
    FOR_LANES(at, propagator[1].scope - propagator->scope) {
        word variable = team->image[propagator->scope + at];
        weights[variable] = smaller(weights[variable] + 1, BEYOND);
    }
}
