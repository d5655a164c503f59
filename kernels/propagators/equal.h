/* equal: (when -> x = y) and (unless -> x != y)
 *
 * Consistency  On each implication: domain with bitmaps, else bounds.
 * Wakes on     Either literal becoming true. Any change of x or y if there is a `when`, and
 *              otherwise their becoming fixed.
 * Cost         O(parts of a bitmap).
 * Reason       The literal and the same fact about the other side; or what parts or joins them.
 */

enum { EQUAL_LEFT, EQUAL_RIGHT, UNEQUAL_LEFT, UNEQUAL_RIGHT, EQUAL_IMPOSSIBLE, EQUAL_CERTAIN };

/* Removes from `target` what `source` lacks. */
OUTLINED void copy_domain(Team *team, View target, View source, word detail) {
    at_least(team, target, lower(team, source), detail);
    at_most(team, target, upper(team, source), detail);
    if (!has_bitmap(team, target) || !has_bitmap(team, source))
        return;
    Bitmap bitmap = bitmap_of(team, target);
    FOR_PARTS(part, bitmap) {
        u32 kept = window(team, aligned(source, target), bitmap.base + part * BITS_PER_PART);
        remove_bits(team, bitmap, part, ~kept, detail);
    }
}

OUTLINED void propagate_equal(Team *team, global const Equal *record) {
    View left = record->left, right = record->right;
    bool joined = is_true(team, record->when), parted = is_true(team, record->unless);
    ROLLED_FOR(i32 side = 0; side < 2; side++) {
        View target = side ? right : left, source = side ? left : right;
        word value = lower(team, source);
        if (joined)
            copy_domain(team, target, source, EQUAL_LEFT + side);
        if (parted && value == upper(team, source))
            remove_value(team, target, value, UNEQUAL_LEFT + side);
    }
    if (lower(team, left) >= upper(team, right) && upper(team, left) <= lower(team, right))
        make_false(team, record->unless, EQUAL_CERTAIN);
    else if (!joined && !is_false(team, record->when) && are_disjoint(team, left, right))
        make_false(team, record->when, EQUAL_IMPOSSIBLE);
}

#if LEARNING
static void explain_copy(const Inquiry *inquiry, View target, View source) {
    word value = needed_value(inquiry, target);
    if (needs_removal(inquiry))
        cite_absent(inquiry, source, value);
    else if (needs_lower(inquiry, target))
        cite_at_least(inquiry, source, value);
    else
        cite_at_most(inquiry, source, value);
}

static void explain_disjoint(const Inquiry *inquiry, View left, View right) {
    View higher = past_lower(inquiry, left) > past_lower(inquiry, right) ? left : right;
    View shorter = past_upper(inquiry, left) < past_upper(inquiry, right) ? left : right;
    word first = past_lower(inquiry, higher), last = past_upper(inquiry, shorter);
    if (first > last) {
        word border = larger(last + 1, smaller(first, root_lower(inquiry, higher)));
        cite_at_least(inquiry, higher, border);
        cite_at_most(inquiry, shorter, border - 1);
        return;
    }
    cite_at_least(inquiry, higher, first);
    cite_at_most(inquiry, shorter, last);
    for (word value = first; value <= last; value++)
        cite_absent(inquiry, past_contains(inquiry, left, value) ? right : left, value);
}

static void explain_equal(const Inquiry *inquiry, const Equal *record) {
    View left = record->left, right = record->right;
    word rule = inquiry->detail;
    if (rule == EQUAL_LEFT || rule == EQUAL_RIGHT) {
        cite_true(inquiry, record->when);
        explain_copy(inquiry, rule == EQUAL_LEFT ? left : right, rule == EQUAL_LEFT ? right : left);
    } else if (rule == UNEQUAL_LEFT || rule == UNEQUAL_RIGHT) {
        cite_true(inquiry, record->unless);
        cite_bounds(inquiry, rule == UNEQUAL_LEFT ? right : left);
    } else if (rule == EQUAL_CERTAIN) {
        cite_bounds(inquiry, left);
        cite_bounds(inquiry, right);
    } else {
        explain_disjoint(inquiry, left, right);
    }
}
#endif
