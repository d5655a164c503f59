/* element: x[i] = y
 *
 * Method       Removes the positions whose item cannot equal y, and from y what no live item has.
 *              Once i is fixed, its item and y share their domains.
 * Consistency  Domain if y has a bitmap; without one, holes in the items do not move its bounds.
 *              Both only if no variable repeats.
 * Wakes on     Any change.
 * Cost         O(live positions * parts of y's bitmap).
 * Reason       For a position, what parts its item from y. For y, the same fact about each item,
 *              or that its position is gone.
 * Assumes      i has a bitmap.
 */

enum { ELEMENT_INDEX, ELEMENT_RESULT, ELEMENT_ITEM };

/* The first live position from `at` on among those that are this lane's. */
INLINE i32 next_live(Team *team, Crew crew, Bitmap positions, i32 at) {
    bool shared = crew == TOGETHER && TEAM_SIZE > 1;
    while (at <= positions.last) {
        u32 ahead =
            (u32)STORE(team)[positions.slot + (u32)at / BITS_PER_PART] >> (u32)at % BITS_PER_PART;
        if (shared ? ahead & 1 : ahead)
            return shared ? at : at + lowest_bit(ahead);
        at = shared ? at + TEAM_SIZE : (at | (BITS_PER_PART - 1)) + 1;
    }
    return at;
}

#define FOR_LIVE(crew, at, positions)                                                              \
    ROLLED_FOR(i32 at = positions.first + (crew == TOGETHER ? LANE : 0);                           \
               (at = next_live(team, crew, positions, at)) <= positions.last;                      \
               at += crew == TOGETHER ? TEAM_SIZE : 1)

INLINE void prune_element_holes(Team *team, global const Element *record, Bitmap positions,
                                Crew crew) {
    View result = record->result;
    crew_sync(crew);
    Bitmap values = bitmap_of(team, result);
    FOR_PARTS(part, values) {
        u32 wanted = present_in(team, values, part), offered = 0;
        FOR_LIVE(crew, at, positions) {
            if (!(wanted & ~offered))
                break;
            offered |= window(team, aligned(AFTER(View, record)[at], result),
                              values.base + part * BITS_PER_PART);
        }
        offered = crew_or(team, crew, offered);
        if (crew_leads(crew))
            clear_bits(team, values.slot + part, wanted & ~offered, ELEMENT_RESULT);
    }
}

INLINE void propagate_element(Team *team, global const Element *record, Crew crew) {
    global const View *items = AFTER(View, record);
    View result = record->result;
    Bitmap positions = bitmap_of(team, plain(record->index));
    crew_sync(crew);
    if (positions.first == positions.last) {
        if (crew_leads(crew)) {
            copy_domain(team, result, items[positions.first], ELEMENT_RESULT);
            copy_domain(team, items[positions.first], result, ELEMENT_ITEM);
        }
        return;
    }
    word least = BEYOND, greatest = -BEYOND;
    FOR_LIVE(crew, at, positions) {
        View item = items[at];
        if (are_disjoint(team, item, result)) {
            clear_bits(team, positions.slot + at / BITS_PER_PART, 1u << at % BITS_PER_PART,
                       ELEMENT_INDEX);
        } else {
            least = smaller(least, lower(team, item));
            greatest = larger(greatest, upper(team, item));
        }
    }
    least = crew_min(team, crew, least);
    greatest = crew_max(team, crew, greatest);
    if (crew_leads(crew)) {
        at_least(team, result, least, ELEMENT_RESULT);
        at_most(team, result, greatest, ELEMENT_RESULT);
    }
    if (has_bitmap(team, result))
        prune_element_holes(team, record, positions, crew);
}

#if LEARNING
/* Whether the item's root bounds already give what is needed of the result. */
static bool agrees_at_root(const Inquiry *inquiry, View result, View item) {
    word value = needed_value(inquiry, result);
    if (needs_removal(inquiry))
        return value < root_lower(inquiry, item) || value > root_upper(inquiry, item);
    return needs_lower(inquiry, result) ? root_lower(inquiry, item) >= value
                                        : root_upper(inquiry, item) <= value;
}

static void explain_element(const Inquiry *inquiry, const Element *record) {
    View index = plain(record->index), result = record->result;
    word base = variable_of(inquiry->team, index)->base;
    const View *items = AFTER(View, record);
    if (inquiry->detail == ELEMENT_INDEX) {
        explain_disjoint(inquiry, items[needed_value(inquiry, index) - base], result);
        return;
    }
    word first = past_lower(inquiry, index), last = past_upper(inquiry, index);
    if (inquiry->detail == ELEMENT_ITEM) {
        cite_bounds(inquiry, index);
        explain_copy(inquiry, items[first - base], result);
        return;
    }
    for (word at = first; at <= last; at++) {
        if (past_contains(inquiry, index, at))
            explain_copy(inquiry, result, items[at - base]);
        else if (!agrees_at_root(inquiry, result, items[at - base]))
            cite_absent(inquiry, index, at);
    }
    while (first > base && agrees_at_root(inquiry, result, items[first - 1 - base]))
        first--;
    while (last + 1 < base + record->count &&
           agrees_at_root(inquiry, result, items[last + 1 - base]))
        last++;
    cite_at_least(inquiry, index, first);
    cite_at_most(inquiry, index, last);
}
#endif
