/* The search kernel as a C function. It is built once for each width, under the name ENTRY. */

#include "../search.cl"

void ENTRY(const Buffers *buffers, i32 teams) {
    Team team;
    for (i32 number = 0; number < teams; number++)
        run_team(*buffers, number, teams, &team);
}
