/* The explanations of cumulative. */
#if LEARNING

#define NO_TASK -1

/* The tasks' past states, in scratch memory. */
static const Load *past_loads(const Inquiry *inquiry, const Cumulative *record) {
    Load *loads = IN_MEMORY(inquiry->team, Load, scratch);
    for (i32 at = 0; at < record->count; at++) {
        Task task = AFTER(Task, record)[at];
        loads[at] =
            (Load){past_lower(inquiry, task.span.start), past_upper(inquiry, task.span.start),
                   past_lower(inquiry, task.span.length), past_lower(inquiry, task.demand)};
    }
    return loads;
}

INLINE bool covers(Load load, Range times) {
    return load.latest <= times.low && load.earliest + load.length > times.high;
}

static word height_over(const Cumulative *record, const Load *loads, word excluded, Range times) {
    word height = 0;
    for (i32 at = 0; at < record->count; at++)
        if (at != excluded && covers(loads[at], times))
            height = smaller(height + loads[at].demand, 2 * BEYOND);
    return height;
}

static void cite_cover(const Inquiry *inquiry, Span span, word length, Range times) {
    cite_at_most(inquiry, span.start, times.low);
    cite_at_least(inquiry, span.start, times.high + 1 - length);
    cite_at_least(inquiry, span.length, length);
}

/* Cites enough of the other tasks to reach `needed` throughout `times`. */
static void cite_height(const Inquiry *inquiry, const Cumulative *record, const Load *loads,
                        word excluded, Range times, word needed) {
    word spare = height_over(record, loads, excluded, times) - needed;
    for (i32 at = 0; at < record->count; at++) {
        if (at == excluded || !covers(loads[at], times))
            continue;
        if (loads[at].demand <= spare) {
            spare -= loads[at].demand;
        } else {
            cite_cover(inquiry, AFTER(Task, record)[at].span, loads[at].length, times);
            cite_at_least(inquiry, AFTER(Task, record)[at].demand, loads[at].demand);
        }
    }
}

/* A moment at which the others reach `needed`, within the compulsory part of `within` if given.
 * The middle of what they all cover leaves each of them the most room. */
static Range crowded_moment(const Cumulative *record, const Load *loads, word within, word needed) {
    Range moment = {0, 0};
    for (i32 at = 0; at < record->count; at++) {
        moment.low = moment.high = loads[at].latest;
        if ((within == NO_TASK || covers(loads[within], moment)) &&
            height_over(record, loads, within, moment) >= needed)
            break;
    }
    word end = BEYOND;
    for (i32 at = 0; at < record->count; at++)
        if (covers(loads[at], moment))
            end = smaller(end, loads[at].earliest + loads[at].length);
    word middle = moment.low + (end - 1 - moment.low) / 2;
    return (Range){middle, middle};
}

/* The times that a task would have met from any start between its old bound and `bound`. */
static Range blocked_times(Load load, bool forwards, word bound) {
    if (forwards)
        return (Range){smaller(load.earliest + load.length, bound) - 1, bound - 1};
    return (Range){bound + load.length, larger(load.latest, bound + load.length)};
}

static void explain_moved_start(const Inquiry *inquiry, const Cumulative *record, const Load *loads,
                                word pruned, word needed_height) {
    Span span = AFTER(Task, record)[pruned].span;
    Load load = loads[pruned];
    bool forwards = needs_lower(inquiry, span.start);
    Range times = blocked_times(load, forwards, needed_value(inquiry, span.start));
    if (height_over(record, loads, pruned, times) < needed_height)
        times =
            blocked_times(load, forwards,
                          span.start.offset + (forwards ? inquiry->asserted : -inquiry->asserted));
    if (forwards)
        cite_at_least(inquiry, span.start, times.low + 1 - load.length);
    else
        cite_at_most(inquiry, span.start, times.high);
    cite_at_least(inquiry, span.length, load.length);
    cite_height(inquiry, record, loads, pruned, times, needed_height);
}

static void explain_cumulative(const Inquiry *inquiry, const Cumulative *record) {
    word pruned = inquiry->detail / CUMULATIVE_RULES, rule = inquiry->detail % CUMULATIVE_RULES;
    const Load *loads = past_loads(inquiry, record);
    Task task = AFTER(Task, record)[pruned];
    word capacity = past_upper(inquiry, record->capacity);
    if (rule == CUMULATIVE_PEAK) {
        word needed = needed_value(inquiry, record->capacity);
        cite_height(inquiry, record, loads, NO_TASK, crowded_moment(record, loads, NO_TASK, needed),
                    needed);
        return;
    }
    cite_upper(inquiry, record->capacity);
    if (rule == CUMULATIVE_LENGTH) {
        cite_at_least(inquiry, task.demand, capacity + 1);
    } else if (rule == CUMULATIVE_START) {
        cite_lower(inquiry, task.demand);
        explain_moved_start(inquiry, record, loads, pruned, capacity - loads[pruned].demand + 1);
    } else if (capacity <= needed_value(inquiry, task.demand)) {
        cite_at_least(inquiry, task.span.length, 1);
    } else {
        word needed = capacity - needed_value(inquiry, task.demand);
        Range moment = crowded_moment(record, loads, pruned, needed);
        cite_cover(inquiry, task.span, loads[pruned].length, moment);
        cite_height(inquiry, record, loads, pruned, moment, needed);
    }
}

#endif
