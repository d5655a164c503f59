/* The local search kernel. A work-group is a team, and takes one walk through assignments. */

#include "team/platform.h"

#include "layout/records.h"
#include "layout/image.h"
#include "layout/launch.h"
#include "layout/learning.h"
#include "layout/walk.h"

#include "team/team.h"
#include "team/primitives.h"
#include "team/random.h"

#include "walk/lane.h"
#include "walk/evaluation.h"
#include "walk/sequences.h"
#include "walk/aim.h"
#include "walk/step.h"
#include "walk/launch.h"

#ifdef __OPENCL_VERSION__

/* It takes the search kernel's arguments, so that one kind of device runs both. */
kernel OF_TEAM_SIZE void walk(global const word *restrict image, global word *control,
                              global const word *inbox, global const word *bulletin,
                              global word *memory, global word *outbox, global word *paths,
                              local i64 *room) {
    if (!image) /* The launch that completes a build. */
        return;
    run_walker(image, control, inbox, memory, outbox, (i32)get_group_id(0), (i32)get_num_groups(0),
               (Team *)room);
}

#endif
