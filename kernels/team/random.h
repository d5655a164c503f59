/* Random numbers. A team's lanes draw the same ones; `scatter` gives each item its own. */

/* The finaliser of Appleby's MurmurHash3. */
INLINE u32 scatter(u32 seed, u32 item) {
    u32 bits = seed + item * 0x9e3779b9u;
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return bits ^ bits >> 16;
}

INLINE u32 draw(Team *team) {
    team->seed[LANE] += 0x9e3779b9u;
    return scatter(team->seed[LANE], 0);
}

/* Scales random bits into 0..limit - 1. */
INLINE i32 scaled(u32 bits, i32 limit) { return (i32)((u64)bits * (u32)limit >> 32); }

INLINE i32 draw_below(Team *team, i32 limit) { return scaled(draw(team), limit); }
INLINE bool one_in(Team *team, i32 odds) { return draw_below(team, odds) == 0; }
