/* The search kernel. A work-group is a team; on the host, the teams of a launch take turns. */

#include "engine.h"

#include "search/state.h"
#include "search/path.h"
#include "search/complete.h"
#include "search/explore.h"
#include "search/solution.h"
#include "search/loop.h"
#include "search/launch.h"

#ifdef __OPENCL_VERSION__

typedef char team_fits[sizeof(Team) <= TEAM_BYTES + TEAM_SIZE * LANE_BYTES ? 1 : -1];

kernel OF_TEAM_SIZE void search(global const word *restrict image, global word *control,
                                global const word *inbox, global const word *bulletin,
                                global word *memory, global word *outbox, global word *paths,
                                local i64 *room) {
    if (!image) /* The launch that completes a build. */
        return;
    /* The host gives the room, as a local variable of this type crashes PoCL 3.1's compiler. */
    Team *team = (Team *)room;
    Buffers buffers = {image, control, inbox, bulletin, memory, outbox, paths};
    run_team(buffers, (i32)get_group_id(0), (i32)get_num_groups(0), team);
}

#endif
