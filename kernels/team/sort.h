/* Sorting in scratch memory. */

typedef struct {
    word key;
    word payload;
} Keyed;

/* Writes `items` to `sorted` by ascending key. A team ranks every item at once, in O(n^2) work;
 * a single lane uses Shell's method. */
OUTLINED void team_sort(global const Keyed *items, global Keyed *sorted, i32 count) {
    team_sync();
#if TEAM_SIZE == 1
    for (i32 index = 0; index < count; index++)
        sorted[index] = items[index];
    i32 gap = 1;
    while (gap < count / 9)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (i32 index = gap; index < count; index++) {
            Keyed moved = sorted[index];
            i32 place = index;
            for (; place >= gap && sorted[place - gap].key > moved.key; place -= gap)
                sorted[place] = sorted[place - gap];
            sorted[place] = moved;
        }
    }
#else
    FOR_LANES(index, count) {
        Keyed item = items[index];
        i32 rank = 0;
        for (i32 other = 0; other < count; other++)
            rank += items[other].key < item.key + (other < index);
        sorted[rank] = item;
    }
#endif
    team_sync();
}
