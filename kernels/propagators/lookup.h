/* lookup: values[i] = y, for a constant array; also one column of a table, whose row is i
 *
 * Method       The bitmap of i is the set of live rows, and each value has a bitset of the rows
 *              that hold it, as in Compact-Table (Demeulenaere et al., CP 2016). When y has no
 *              bitmap, the live rows are walked instead.
 * Consistency  Domain for i; domain for y with a bitmap, else bounds.
 * Wakes on     Any change of i or y.
 * Cost         O(non-empty words of the bitsets), or O(live rows).
 * Reason       For a row, that its value is absent. For y, that the rows it lost are gone.
 * Assumes      i has a bitmap; if y has one, it holds only values of the array.
 */

enum { LOOKUP_INDEX, LOOKUP_RESULT, LOOKUP_CHOSEN };

INLINE void prune_by_supports(Team *team, global const Lookup *record, Bitmap rows, Crew crew) {
    View result = record->result;
    FOR_CREW(crew, at, 0, record->count) {
        Support support = IN_IMAGE(team, Support, record->supports)[at];
        global const Mask *mask = IN_IMAGE(team, Mask, support.first),
                          *end = IN_IMAGE(team, Mask, support.end);
        while (mask < end && !(present_in(team, rows, (i32)mask->part) & (u32)mask->bits))
            mask++;
        if (mask == end)
            remove_value(team, result, support.value, LOOKUP_RESULT);
        else if (!contains(team, result, support.value))
            ROLLED_FOR(; mask < end; mask++)
                remove_bits(team, rows, (i32)mask->part, (u32)mask->bits, LOOKUP_INDEX);
    }
}

INLINE void prune_by_rows(Team *team, global const Lookup *record, Bitmap rows, Crew crew) {
    View result = record->result;
    word low = lower(team, result), high = upper(team, result), least = BEYOND, greatest = -BEYOND;
    FOR_CREW(crew, part, rows.first / BITS_PER_PART, rows.last / BITS_PER_PART + 1) {
        global const word *values = team->image + record->values + part * BITS_PER_PART;
        u32 lost = 0;
        ROLLED_FOR(u32 live = present_in(team, rows, part); live; live &= live - 1) {
            word value = values[lowest_bit(live)];
            if (value < low || value > high) {
                lost |= live & (0u - live);
            } else {
                least = smaller(least, value);
                greatest = larger(greatest, value);
            }
        }
        clear_bits(team, rows.slot + part, lost, LOOKUP_INDEX);
    }
    least = crew_min(team, crew, least);
    greatest = crew_max(team, crew, greatest);
    if (crew_leads(crew)) {
        at_least(team, result, least, LOOKUP_RESULT);
        at_most(team, result, greatest, LOOKUP_RESULT);
    }
}

INLINE void propagate_lookup(Team *team, global const Lookup *record, Crew crew) {
    Bitmap rows = bitmap_of(team, plain(record->index));
    crew_sync(crew);
    if (rows.first == rows.last) {
        if (crew_leads(crew))
            assign(team, record->result, team->image[record->values + rows.first], LOOKUP_CHOSEN);
    } else if (has_bitmap(team, record->result)) {
        prune_by_supports(team, record, rows, crew);
    } else {
        prune_by_rows(team, record, rows, crew);
    }
}

#if LEARNING
static void explain_lookup(const Inquiry *inquiry, const Lookup *record) {
    Team *team = inquiry->team;
    View index = plain(record->index), result = record->result;
    word base = variable_of(team, index)->base;
    if (inquiry->detail == LOOKUP_INDEX) {
        cite_absent(inquiry, result,
                    team->image[record->values + needed_value(inquiry, index) - base]);
        return;
    }
    /* All rows are gone whose values lie between these. */
    word needed = needed_value(inquiry, result), low = needed, high = needed;
    if (!needs_removal(inquiry)) {
        low = needs_lower(inquiry, result) ? -BEYOND : needed + 1;
        high = needs_lower(inquiry, result) ? needed - 1 : BEYOND;
    }
    word first = past_lower(inquiry, index) - base, last = past_upper(inquiry, index) - base;
    word below = -1, above = BEYOND; /* The nearest such rows outside the index's bounds. */
    const Support *supports = IN_IMAGE(team, Support, record->supports);
    for (const Support *support = supports; support < supports + record->count; support++) {
        if (support->value < low || support->value > high)
            continue;
        for (const Mask *mask = IN_IMAGE(team, Mask, support->first);
             mask < IN_IMAGE(team, Mask, support->end); mask++) {
            for (u32 bits = (u32)mask->bits; bits; bits &= bits - 1) {
                word row = mask->part * BITS_PER_PART + lowest_bit(bits);
                if (row < first)
                    below = larger(below, row);
                else if (row > last)
                    above = smaller(above, row);
                else
                    cite_absent(inquiry, index, base + row);
            }
        }
    }
    cite_at_least(inquiry, index, base + below + 1);
    cite_at_most(inquiry, index, base + above - 1);
}
#endif
