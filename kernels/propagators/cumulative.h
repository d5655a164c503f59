/* cumulative: at no time do the running tasks demand more than the capacity
 *
 * Method       Time-table: builds the profile of the compulsory parts, then moves each task, a lane
 *              each, past the stretches where it does not fit.
 * Consistency  Time-table on the starts. The capacity is at least the profile's peak, and a demand
 *              at most what is left over the task's compulsory part.
 * Wakes on     The bounds of a start, the lower bounds of a length or demand, and the upper bound
 *              of the capacity.
 * Cost         A sort of the compulsory parts' ends, and for each task that may not fit, a
 *              bisection and the steps that it meets.
 * Reason       Pointwise (Schutt et al., Constraints 2011): enough tasks that cover one moment; or
 *              one stretch, if the task jumped further than its own length.
 * Assumes      No length, demand or capacity is negative.
 */

/* A detail is the task times CUMULATIVE_RULES, plus one of these. */
enum { CUMULATIVE_PEAK, CUMULATIVE_START, CUMULATIVE_DEMAND, CUMULATIVE_LENGTH, CUMULATIVE_RULES };

/* A task as the profile saw it; other lanes may have moved it since. */
typedef struct {
    word earliest;
    word latest;
    word length;
    word demand;
} Load;

/* Turns sorted changes of height into the height from each distinct time on. Returns how many. */
INLINE i32 accumulate_profile(global Keyed *profile, i32 changes, word *peak) {
    i64 height = 0;
    i32 count = 0;
    ROLLED_FOR(i32 at = 0; at < changes; at++) {
        height += profile[at].payload;
        if (at + 1 == changes || profile[at + 1].key != profile[at].key) {
            profile[count++] = (Keyed){profile[at].key, narrowed(height)};
            *peak = larger(*peak, narrowed(height));
            if (height >= BEYOND)
                break;
        }
    }
    return count;
}

/* A bisection of the profile ends with this many steps left to look through. */
#define SCANNED_STEPS 32

/* A step that is not after the one of `time`, nor far before it. */
INLINE i32 step_near(global const Keyed *profile, i32 count, word time) {
    i32 first = 0;
    ROLLED_FOR(i32 leap = count / 2; leap > SCANNED_STEPS / 2; leap /= 2)
        first += profile[first + leap].key <= time ? leap : 0;
    return first;
}

INLINE void fit_task(Team *team, Task task, Load load, global const Keyed *profile, i32 count,
                     word capacity, word detail) {
    word start = load.earliest, end = load.latest + load.length, others = 0;
    word sure_end = load.earliest + load.length, room = capacity - load.demand;
    ROLLED_FOR(i32 at = step_near(profile, count, start);
               at + 1 < count && profile[at].key < start + load.length; at++) {
        word from = profile[at].key, to = profile[at + 1].key;
        if (larger(from, load.latest) < smaller(to, sure_end)) {
            others = larger(others, profile[at].payload - load.demand);
        } else if (to > start && profile[at].payload > room) {
            start = to;
            at_least(team, task.span.start, start, detail + CUMULATIVE_START);
        }
    }
    ROLLED_FOR(i32 at = count - 2; at >= 0 && profile[at + 1].key > end - load.length; at--) {
        word from = profile[at].key, to = profile[at + 1].key;
        if (from < end && profile[at].payload > room && !(from >= load.latest && to <= sure_end)) {
            /* The explanation finds this stretch by the length, which may be a start too. */
            if (LEARNING && lower(team, task.span.length) != load.length)
                return;
            end = from;
            at_most(team, task.span.start, end - load.length, detail + CUMULATIVE_START);
        }
    }
    at_most(team, task.demand, capacity - others, detail + CUMULATIVE_DEMAND);
}

OUTLINED void propagate_cumulative(Team *team, global const Cumulative *record) {
    global const Task *tasks = AFTER(Task, record);
    i32 count = (i32)record->count;
    global Load *loads = IN_MEMORY(team, Load, scratch);
    global Keyed *changes = (global Keyed *)(loads + count), *profile = changes + 2 * count;
    word capacity = upper(team, record->capacity), peak = 0;
    if (LANE == 0)
        team->counter = 0;
    team_sync();
    FOR_LANES(at, count) {
        Span span = tasks[at].span;
        Load load = {lower(team, span.start), upper(team, span.start), lower(team, span.length),
                     lower(team, tasks[at].demand)};
        loads[at] = load;
        if (load.demand > 0 && load.latest < load.earliest + load.length) {
            i32 place = 2 * take_next(&team->counter);
            changes[place] = (Keyed){load.latest, load.demand};
            changes[place + 1] = (Keyed){load.earliest + load.length, -load.demand};
        }
    }
    team_sync();
    i32 steps = 2 * team->counter;
    team_sort(changes, profile, steps);
    if (LANE == 0) {
        steps = accumulate_profile(profile, steps, &peak);
        at_least(team, record->capacity, peak, CUMULATIVE_PEAK);
    }
    team_sync();
    steps = team_share(team, steps);
    peak = team_max(team, peak);
    if (peak > capacity)
        return;
    FOR_LANES(at, count) {
        Load load = loads[at];
        word detail = at * CUMULATIVE_RULES;
        bool settled = load.earliest == load.latest && is_fixed(team, tasks[at].demand);
        if (load.demand > capacity)
            at_most(team, tasks[at].span.length, 0, detail + CUMULATIVE_LENGTH);
        else if (load.length > 0 && !settled && peak + upper(team, tasks[at].demand) > capacity)
            fit_task(team, tasks[at], load, profile, steps, capacity, detail);
    }
}

#include "cumulative_explanation.h"
