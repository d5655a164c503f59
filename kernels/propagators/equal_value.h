/* equal_value: (when -> x = c) and (unless -> x != c)
 *
 * Consistency  On each implication: domain with a bitmap, else bounds.
 * Wakes on     Either literal becoming true, and c being removed or taken.
 * Cost         O(1).
 * Reason       The literal for a change of x, and x = c or x != c for a literal.
 */

enum { VALUE_TAKEN, VALUE_REMOVED, VALUE_IMPOSSIBLE, VALUE_CERTAIN };

INLINE void propagate_equal_value(Team *team, global const EqualValue *record) {
    View item = plain(record->bound);
    word value = record->value;
    if (!contains(team, item, value)) {
        make_false(team, record->when, VALUE_IMPOSSIBLE);
        return;
    }
    if (is_true(team, record->when))
        assign(team, item, value, VALUE_TAKEN);
    if (lower(team, item) == value && upper(team, item) == value)
        make_false(team, record->unless, VALUE_CERTAIN);
    else if (is_true(team, record->unless))
        remove_value(team, item, value, VALUE_REMOVED);
}

#if LEARNING
static void explain_equal_value(const Inquiry *inquiry, const EqualValue *record) {
    if (inquiry->detail == VALUE_IMPOSSIBLE)
        cite_absent(inquiry, plain(record->bound), record->value);
    else if (inquiry->detail == VALUE_CERTAIN)
        cite_bounds(inquiry, plain(record->bound));
    else
        cite_true(inquiry, inquiry->detail == VALUE_TAKEN ? record->when : record->unless);
}
#endif
