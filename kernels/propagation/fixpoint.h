/* Propagation, in rounds: events first, then the cheapest queue that is not empty. */

#include "dispatch.h"
#include "queues.h"
#include "events.h"

/* Trail entries kept free at a fixpoint: unlike a pruning, a lost decision would not come back. */
#define ROOM_FOR_A_STEP 2

INLINE void run_short_propagators(Team *team, i32 waiting) {
    i32 count = waiting < TEAM_SIZE ? waiting : TEAM_SIZE;
    word cost = 0;
    if (LANE < count) {
        global const Propagator *propagator = dequeue(team, QUEUE_LANE, team->queue_heads[QUEUE_LANE] + LANE, ALONE);
        cost = propagator->cost;
        run_alone(team, propagator->record);
    }
    team->queue_heads[QUEUE_LANE] += count;
    team->work += 2 + (i32)team_max(team, cost) / 2;
}

INLINE void run_long_propagator(Team *team, bool heavy) {
    i32 position = heavy ? team->queue_heads[QUEUE_HEAVY]++ : team->queue_heads[QUEUE_TEAM]++;
    global const Propagator *propagator = dequeue(team, heavy ? QUEUE_HEAVY : QUEUE_TEAM, position, TOGETHER);
    run_together(team, propagator->record);
    team->work += 2 + (i32)propagator->cost / (2 * TEAM_SIZE);
}

/* Pauses when the team's work reaches `limit`. With learning, it also pauses between the events
 * and a queued propagator once the trail is longer than `seen`, so that nogoods go first. */
INLINE Outcome propagate(Team *team, i32 limit, i32 seen) {
    for (;;) {
        team_sync();
        i32 top = team->commons->top, waiting[QUEUE_COUNT];
        for (i32 queue = 0; queue < QUEUE_COUNT; queue++)
            waiting[queue] = team->commons->queue_tails[queue] - team->queue_heads[queue];
        /* Also keeps every lane from changing those counters before all have read them. */
        if (team_any(team, team->failed))
            return OUTCOME_FAILED;
        if (top > team->trail_capacity - ROOM_FOR_A_STEP) {
            if (LEARNING || !compact_level(team))
                return OUTCOME_FULL;
        } else if (team->head == top && !(waiting[QUEUE_LANE] | waiting[QUEUE_TEAM] | waiting[QUEUE_HEAVY])) {
            return OUTCOME_FIXPOINT;
        } else if (team->work >= limit) {
            return OUTCOME_PAUSED;
        } else if (team->head < top) {
            wake_watchers(team, top);
        } else if (LEARNING && top > seen) {
            return OUTCOME_PAUSED;
        } else if (waiting[QUEUE_LANE]) {
            run_short_propagators(team, waiting[QUEUE_LANE]);
        } else {
            run_long_propagator(team, !waiting[QUEUE_TEAM]);
        }
    }
}
