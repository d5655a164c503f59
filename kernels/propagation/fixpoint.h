/* Propagation, in rounds: events first, then the cheapest queue that is not empty. */

#include "dispatch.h"
#include "queues.h"
#include "events.h"

/* Trail entries kept free at a fixpoint: unlike a pruning, a lost decision would not come back. */
#define ROOM_FOR_A_STEP 2

/* In the time that the team takes over one long propagator, a lane gets through this much cost. */
#define COST_OF_A_TURN 12

/* The team takes the lanes' records one after another; a lane without one gives 0. */
INLINE void run_in_turn(Team *team, i32 record) {
    i32 count = team_count(team, record != 0), place = team_running_sum(team, record != 0) - 1;
    if (record)
        team->waiting[place] = record;
    ROLLED_FOR(i32 turn = 0; turn < count; turn++) {
        team_sync();
        i32 failed = team->failed;
        team_sync();
        if (failed)
            break;
        run_together(team, team->waiting[turn]);
    }
}

/* Runs the propagators at the front of a queue. The more long ones wait, the more of them finish
 * sooner with a lane each than with the whole team in turn. */
INLINE void run_queued(Team *team, i32 queue, i32 first, i32 end) {
    i32 count = TEAM_SIZE == 1 || queue == QUEUE_HEAVY ? 1 : (i32)smaller(end - first, TEAM_SIZE);
    if (LANE == 0)
        team->queue_heads[queue] = first + count;
    i32 record = 0, cost = 0;
    if (LANE < count) {
        global const Propagator *propagator = dequeue(team, queue, first + LANE);
        record = (i32)propagator->record;
        cost = (i32)propagator->cost;
    }
    bool alone = queue == QUEUE_LANE;
    if (TEAM_SIZE > 1 && queue == QUEUE_TEAM && record) {
        i32 lane_cost = cost_alone(team, record, cost);
        alone = lane_cost <= count * COST_OF_A_TURN;
        cost = alone ? lane_cost : cost;
    }
    if (alone && LANE < count)
        run_alone(team, record);
    team->work[LANE] += 2 + (i32)team_max(team, alone ? cost : 0) / 2;
    if (queue != QUEUE_LANE) {
        record = alone ? 0 : record;
        team->work[LANE] += team_count(team, record ? 1 + cost / (2 * TEAM_SIZE) : 0);
        run_in_turn(team, record);
    }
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
        } else {
            run_queued(team, queue, first, end);
        }
    }
}
