/* Counting a domain's values, for branching. A wide sparse domain has its holes in a range list. */

INLINE global const RangeList *ranges_of(Team *team, View view) {
    word ranges = IN_IMAGE(team, Outline, HEADER(team)->outlines)[view.bound >> 1].ranges;
    return ranges ? IN_IMAGE(team, RangeList, ranges) : 0;
}

/* The number of the variable's values from `low` to `high`, which lie within its bounds. */
INLINE word variable_values_between(Team *team, View view, word low, word high) {
    Bitmap bitmap = bitmap_of(team, view);
    word count = 0;
    if (bitmap.slot) {
        bitmap.first = (i32)(low - bitmap.base);
        bitmap.last = (i32)(high - bitmap.base);
        FOR_PARTS(part, bitmap)
            count += count_bits(present_in(team, bitmap, part));
        return count;
    }
    global const RangeList *list = ranges_of(team, view);
    if (!list)
        return high - low + 1;
    global const Range *ranges = AFTER(Range, list);
    ROLLED_FOR(i32 at = range_reaching(list, low); at < list->count && ranges[at].low <= high; at++)
        count += smaller(ranges[at].high, high) - larger(ranges[at].low, low) + 1;
    return count;
}

/* The number of the view's values up to one within its bounds. */
OUTLINED word values_up_to(Team *team, View view, word value) {
    word one = to_variable(view, lower(team, view)), other = to_variable(view, value);
    return variable_values_between(team, view, smaller(one, other), larger(one, other));
}

INLINE word domain_size(Team *team, View view) {
    Bitmap bitmap = bitmap_of(team, view);
    if (bitmap.slot && bitmap.last < BITS_PER_PART)
        return count_bits(present_in(team, bitmap, 0));
    return values_up_to(team, view, upper(team, view));
}

/* The value that has `rank` values below it. */
OUTLINED word value_of_rank(Team *team, View view, word rank) {
    word low = lower(team, view) + rank, high = upper(team, view);
    ROLLED_FOR(word missing; (missing = rank + 1 - values_up_to(team, view, low)) > 0;) {
        word middle = low + (high - low) / 2;
        if (values_up_to(team, view, middle) > rank)
            high = middle;
        else
            low = middle + 1 - missing;
        low += missing;
    }
    return low;
}

/* The last value of the run of consecutive ones that starts at the lower bound. */
INLINE word end_of_first_run(Team *team, View view) {
    word first = lower(team, view), low = first, high = upper(team, view);
    while (low < high) {
        word middle = high - (high - low) / 2;
        if (values_up_to(team, view, middle) == middle - first + 1)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
