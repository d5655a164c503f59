/* Changing domains. Every change goes through `log_change`, and names its cause: the running
 * propagator, and a `detail` that tells its explanation which rule was used. */

INLINE void log_change(Team *team, i32 entry, Change change, word detail, bool shaved) {
    team->trail[entry] = change;
#if LEARNING
    team->reasons[entry] = (Reason){team->latest[change.slot], team->record[LANE], detail, shaved};
    team->latest[change.slot] = entry;
#else
    (void)detail, (void)shaved;
#endif
}

INLINE void refuse(Team *team, Change change, word detail, bool shaved) {
#if LEARNING
    team->registers->refused = change;
    team->registers->refused_reason = (Reason){NO_ENTRY, team->record[LANE], detail, shaved};
#else
    (void)change, (void)detail, (void)shaved;
#endif
    team->culprit = team->record[LANE];
    team->failed = true;
}

/* When the trail is full the change is not made. The round's end sees that, and redoes the level.
 */
OUTLINED void raise_bound(Team *team, word bound, word before, word value, word detail,
                          bool shaved) {
    if (LEARNING && team->failed)
        return;
    if (value > -STORE(team)[bound ^ 1]) {
        refuse(team, (Change){bound, before, value}, detail, shaved);
        return;
    }
    i32 entry = take_next(&team->top);
    if (entry < team->trail_capacity) {
        /* `before` may be older than another lane's change; undoing takes the least anyway. */
        stored_raise(STORE(team) + bound, value);
        log_change(team, entry, (Change){bound, before, value}, detail, shaved);
    }
}

INLINE void move_bound(Team *team, word bound, word value, word detail, bool shaved) {
    word before = STORE(team)[bound];
    if (value > before)
        raise_bound(team, bound, before, value, detail, shaved);
}

/* Clears bits of one bitmap slot. */
OUTLINED void clear_bits(Team *team, word slot, u32 bits, word detail) {
    invariant(team, slot >= 2 * HEADER(team)->variable_count && slot < HEADER(team)->slot_count);
    word before = STORE(team)[slot];
    if (!((u32)before & bits) || (LEARNING && team->failed))
        return;
    i32 entry = take_next(&team->top);
    if (entry < team->trail_capacity) {
        word kept = ~(word)bits;
        stored_and(before, STORE(team) + slot, kept);
        log_change(team, entry, (Change){slot, before, before & kept}, detail, false);
    }
}

INLINE void at_least(Team *team, View view, word value, word detail) {
    move_bound(team, view.bound, value - view.offset, detail, false);
}

INLINE void at_most(Team *team, View view, word value, word detail) {
    move_bound(team, view.bound ^ 1, view.offset - value, detail, false);
}

INLINE void assign(Team *team, View view, word value, word detail) {
    at_least(team, view, value, detail);
    at_most(team, view, value, detail);
}

INLINE void make_true(Team *team, word literal, word detail) {
    move_bound(team, literal, 1 - (literal & 1), detail, false);
}

INLINE void make_false(Team *team, word literal, word detail) {
    make_true(team, literal ^ 1, detail);
}

INLINE void fail(Team *team, word detail) {
    refuse(team, (Change){LITERAL_FALSE, 0, 1}, detail, false);
}

/* Without a bitmap, a value strictly between the bounds stays. */
OUTLINED void remove_value(Team *team, View view, word value, word detail) {
    word low = lower(team, view), high = upper(team, view);
    if (value < low || value > high)
        return;
    global const Variable *variable = variable_of(team, view);
    /* Learning wants the hole as a fact of its own; the bound then follows from it. */
    if ((value == low || value == high) && !(LEARNING && variable->bitmap)) {
        word bound = view.bound ^ (value != low);
        move_bound(team, bound, (value == low ? value - view.offset : view.offset - value) + 1,
                   detail, true);
    } else if (variable->bitmap) {
        u32 bit = (u32)(to_variable(view, value) - variable->base);
        clear_bits(team, variable->bitmap + bit / BITS_PER_PART, 1u << bit % BITS_PER_PART, detail);
    }
}

/* Removes those of `bits` that are in the domain. */
INLINE void remove_bits(Team *team, Bitmap bitmap, i32 part, u32 bits, word detail) {
    clear_bits(team, bitmap.slot + part, bits & present_in(team, bitmap, part), detail);
}

INLINE View subject_of(Atom atom) {
    word test = atom.code % ATOM_TESTS;
    return plain(atom.code / ATOM_TESTS * 2 + (test == TEST_NEGATED_AT_LEAST));
}

INLINE Atom opposite(Atom atom) {
    return (Atom){atom.code ^ 1, atom.code % ATOM_TESTS < TEST_EQUAL ? 1 - atom.value : atom.value};
}

INLINE Atom atom_at_least(View view, word value) {
    return (Atom){(view.bound >> 1) * ATOM_TESTS + (view.bound & 1), value - view.offset};
}

INLINE Atom atom_at_most(View view, word value) { return atom_at_least(negated(view), -value); }

INLINE Atom atom_equal(View view, word value) {
    return (Atom){(view.bound >> 1) * ATOM_TESTS + TEST_EQUAL, to_variable(view, value)};
}

INLINE void impose(Team *team, Atom atom, word detail) {
    View subject = subject_of(atom);
    word test = atom.code % ATOM_TESTS;
    if (test == TEST_NOT_EQUAL) {
        remove_value(team, subject, atom.value, detail);
        return;
    }
    at_least(team, subject, atom.value, detail);
    if (test == TEST_EQUAL)
        at_most(team, subject, atom.value, detail);
}
