/* Built once for each width, under the name ENTRY. */

#include "../search.cl"

#include "search.h"

void ENTRY(const void *image, void *const buffers[BUFFER_COUNT], int32_t teams) {
    Buffers typed = {image, buffers[0], buffers[1], buffers[2], buffers[3], buffers[4], buffers[5]};
    Team team;
    for (i32 number = 0; number < teams; number++)
        run_team(typed, number, teams, &team);
}
