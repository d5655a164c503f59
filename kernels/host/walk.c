#include "../walk.cl"

#include "search.h"

void pharos_walk(const void *image, void *const buffers[BUFFER_COUNT], int32_t teams) {
    Team team;
    for (i32 number = 0; number < teams; number++)
        run_walker(image, buffers[0], buffers[1], buffers[3], buffers[4], number, teams, &team);
}
