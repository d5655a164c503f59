/* Propagation, in rounds: events first, then the cheapest queue that is not empty. */

#include "dispatch.h"
#include "queues.h"
#include "events.h"

/* Trail entries kept free at a fixpoint: unlike a pruning, a lost decision would not come back. */
#define ROOM_FOR_A_STEP 2

INLINE void run_short_propagators(Team *team, i32 first, i32 end) {
    i32 count = end - first < TEAM_SIZE ? end - first : TEAM_SIZE;
    word cost = 0;
    if (LANE == 0)
        team->queue_heads[QUEUE_LANE] = first + count;
    if (LANE < count) {
        global const Propagator *propagator = dequeue(team, QUEUE_LANE, first + LANE, ALONE);
        cost = propagator->cost;
        run_alone(team, propagator->record);
    }
    team->work[LANE] += 2 + (i32)team_max(team, cost) / 2;
}

INLINE void run_long_propagator(Team *team, i32 queue, i32 position) {
    if (LANE == 0)
        team->queue_heads[queue] = position + 1;
    global const Propagator *propagator = dequeue(team, queue, position, TOGETHER);
    team->work[LANE] += 2 + (i32)propagator->cost / (2 * TEAM_SIZE);
    run_together(team, propagator->record);
}

/* `mark` is where the current level began on the trail. Pauses when the team's work reaches
 * `limit`. With learning, it also pauses before a queued propagator once the trail is longer than
 * `seen`, so that nogoods go first. */
OUTLINED Outcome propagate(Team *team, i32 mark, i32 limit, i32 seen) {
    for (;;) {
        team_sync();
        i32 head = team->head, top = team->top, failed = team->failed, queue = 0;
        while (queue < QUEUE_COUNT - 1 && team->queue_heads[queue] == team->queue_tails[queue])
            queue++;
        i32 first = team->queue_heads[queue], end = team->queue_tails[queue];
        team_sync();
        if (failed)
            return OUTCOME_FAILED;
        if (top > team->trail_capacity - ROOM_FOR_A_STEP) {
            if (LEARNING || !compact_level(team, mark))
                return OUTCOME_FULL;
        } else if (head == top && first == end) {
            return OUTCOME_FIXPOINT;
        } else if (team->work[LANE] >= limit) {
            return OUTCOME_PAUSED;
        } else if (head < top) {
            wake_watchers(team, head, top);
        } else if (LEARNING && top > seen) {
            return OUTCOME_PAUSED;
        } else if (queue == QUEUE_LANE) {
            run_short_propagators(team, first, end);
        } else {
            run_long_propagator(team, queue, first);
        }
    }
}
