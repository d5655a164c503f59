/* The store as it was just before a trail entry, and the atoms that explanations cite from it.
 *
 * An explanation cites atoms that held then and that, with its constraint, imply `needed`.
 */
#if LEARNING

typedef struct {
    Team *team;
    const word *root; /* The store before any decision. */
    word entry;
    word detail;
    Atom needed;   /* A bound, perhaps weaker than the entry's, or a removed value. */
    word asserted; /* The bound that the propagator really set. */
    void (*cite)(void *sink, word code, word value);
    void *sink;
} Inquiry;

INLINE word past_entry(const Inquiry *inquiry, word slot) {
    word entry = inquiry->team->latest[slot];
    while (entry >= inquiry->entry)
        entry = inquiry->team->reasons[entry].previous;
    return entry;
}

INLINE word past_slot(const Inquiry *inquiry, word slot) {
    Team *team = inquiry->team;
    word value = STORE(team)[slot];
    for (word at = team->latest[slot]; at >= inquiry->entry; at = team->reasons[at].previous)
        value = team->trail[at].before;
    return value;
}

INLINE word past_lower(const Inquiry *inquiry, View view) {
    return past_slot(inquiry, view.bound) + view.offset;
}

INLINE word past_upper(const Inquiry *inquiry, View view) {
    return -past_lower(inquiry, negated(view));
}
INLINE word root_lower(const Inquiry *inquiry, View view) {
    return inquiry->root[view.bound] + view.offset;
}
INLINE word root_upper(const Inquiry *inquiry, View view) {
    return -root_lower(inquiry, negated(view));
}

INLINE bool past_contains(const Inquiry *inquiry, View view, word value) {
    if (value < past_lower(inquiry, view) || value > past_upper(inquiry, view))
        return false;
    const Variable *variable = variable_of(inquiry->team, view);
    u32 bit = (u32)(to_variable(view, value) - variable->base);
    return !variable->bitmap ||
           (u32)past_slot(inquiry, variable->bitmap + bit / BITS_PER_PART) >> bit % BITS_PER_PART &
               1;
}

INLINE bool needs_removal(const Inquiry *inquiry) {
    return inquiry->needed.code % ATOM_TESTS == TEST_NOT_EQUAL;
}

/* Whether the needed bound is the lower one of the view that was pruned. */
INLINE bool needs_lower(const Inquiry *inquiry, View pruned) {
    return subject_of(inquiry->needed).bound == pruned.bound;
}

/* The needed bound or removed value, as a value of the view that was pruned. */
INLINE word needed_value(const Inquiry *inquiry, View pruned) {
    bool flipped = inquiry->needed.code % ATOM_TESTS == TEST_NEGATED_AT_LEAST;
    return from_variable(pruned, flipped ? -inquiry->needed.value : inquiry->needed.value);
}

INLINE void cite(const Inquiry *inquiry, Atom atom) {
    inquiry->cite(inquiry->sink, atom.code, atom.value);
}

INLINE void cite_at_least(const Inquiry *inquiry, View view, word value) {
    if (value > root_lower(inquiry, view))
        cite(inquiry, atom_at_least(view, value));
}

INLINE void cite_at_most(const Inquiry *inquiry, View view, word value) {
    cite_at_least(inquiry, negated(view), -value);
}

INLINE void cite_lower(const Inquiry *inquiry, View view) {
    cite_at_least(inquiry, view, past_lower(inquiry, view));
}

INLINE void cite_upper(const Inquiry *inquiry, View view) { cite_lower(inquiry, negated(view)); }

INLINE void cite_bounds(const Inquiry *inquiry, View view) {
    cite_lower(inquiry, view);
    cite_upper(inquiry, view);
}

INLINE void cite_true(const Inquiry *inquiry, word literal) {
    cite_at_least(inquiry, plain(literal), 1 - (literal & 1));
}

INLINE void cite_absent(const Inquiry *inquiry, View view, word value) {
    if (value >= root_lower(inquiry, view) && value <= root_upper(inquiry, view))
        cite(inquiry, opposite(atom_equal(view, value)));
}

/* Cites that the view had no value from `low` to `high`. */
INLINE void cite_absent_between(const Inquiry *inquiry, View view, word low, word high) {
    word least = past_lower(inquiry, view), greatest = past_upper(inquiry, view);
    if (low < least)
        cite_at_least(inquiry, view, smaller(least, high + 1));
    if (high > greatest)
        cite_at_most(inquiry, view, larger(greatest, low - 1));
    for (word value = larger(low, least); value <= smaller(high, greatest); value++)
        cite_absent(inquiry, view, value);
}

#endif
