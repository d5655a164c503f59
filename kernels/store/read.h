/* Reading domains.
 *
 * A domain is the values between its bounds whose bits, if it has a bitmap, are set. While a round
 * runs, a bound may rest on a hole and the two may be crossed; but each always lies within the
 * root's bounds, so indexing by one is safe.
 */

INLINE View negated(View view) { return (View){view.bound ^ 1, -view.offset}; }
INLINE View shifted(View view, word amount) { return (View){view.bound, view.offset + amount}; }
INLINE View plain(word bound) { return (View){bound, 0}; }

INLINE word lower(Team *team, View view) { return STORE(team)[view.bound] + view.offset; }
INLINE word upper(Team *team, View view) { return view.offset - STORE(team)[view.bound ^ 1]; }

INLINE bool is_fixed(Team *team, View view) {
    return STORE(team)[view.bound] + STORE(team)[view.bound ^ 1] >= 0;
}

INLINE bool is_true(Team *team, word literal) { return STORE(team)[literal] + (literal & 1) > 0; }
INLINE bool is_false(Team *team, word literal) { return is_true(team, literal ^ 1); }

INLINE global const Variable *variable_of(Team *team, View view) {
    return team->variables + (view.bound >> 1);
}

INLINE bool has_bitmap(Team *team, View view) { return variable_of(team, view)->bitmap != 0; }

/* The variable's value when the view has `value`, and back. */
INLINE word to_variable(View view, word value) {
    return view.bound & 1 ? view.offset - value : value - view.offset;
}

INLINE word from_variable(View view, word value) {
    return view.bound & 1 ? view.offset - value : value + view.offset;
}

/* `other`, moved so that it equals the variable of `view` whenever it equalled `view`. */
INLINE View aligned(View other, View view) {
    return view.bound & 1 ? shifted(negated(other), view.offset) : shifted(other, -view.offset);
}

/* Whether a value within the root's bounds has been taken out of the bitmap. */
INLINE bool is_hole(Team *team, View view, word value) {
    global const Variable *variable = variable_of(team, view);
    if (!variable->bitmap)
        return false;
    u32 bit = (u32)(to_variable(view, value) - variable->base);
    return !((u32)STORE(team)[variable->bitmap + bit / BITS_PER_PART] >> bit % BITS_PER_PART & 1);
}

INLINE bool contains(Team *team, View view, word value) {
    return value >= lower(team, view) && value <= upper(team, view) && !is_hole(team, view, value);
}

/* A domain's bounds as positions in its bitmap. */
typedef struct {
    word slot;
    word base;
    i32 first;
    i32 last;
} Bitmap;

INLINE Bitmap bitmap_of(Team *team, View view) {
    global const Variable *variable = variable_of(team, view);
    word base = variable->base;
    return (Bitmap){variable->bitmap, base, (i32)(STORE(team)[view.bound & ~1] - base),
                    (i32)(-STORE(team)[view.bound | 1] - base)};
}

#define FOR_PARTS(part, bitmap)                                                                    \
    ROLLED_FOR(i32 part = bitmap.first / BITS_PER_PART; part <= bitmap.last / BITS_PER_PART; part++)

INLINE u32 present_in(Team *team, Bitmap bitmap, i32 part) {
    i32 start = part * BITS_PER_PART;
    return (u32)STORE(team)[bitmap.slot + part] &
           bits_between(bitmap.first - start, bitmap.last - start);
}

/* Bit k says whether the view can be `start + k`. */
OUTLINED u32 window(Team *team, View view, word start) {
    word from = view.bound & 1 ? view.offset - start - (BITS_PER_PART - 1) : start - view.offset;
    u32 bits =
        bits_between(STORE(team)[view.bound & ~1] - from, -STORE(team)[view.bound | 1] - from);
    global const Variable *variable = variable_of(team, view);
    if (bits && variable->bitmap) {
        /* The window may start up to 31 bits early; only parts under `bits` are read. */
        i32 position = (i32)(from - variable->base) + BITS_PER_PART;
        STORED const word *parts = STORE(team) + variable->bitmap + position / BITS_PER_PART;
        u32 shift = (u32)position % BITS_PER_PART;
        u32 present = bits << shift ? (u32)parts[-1] >> shift : 0;
        if (shift && bits >> (BITS_PER_PART - shift))
            present |= (u32)parts[0] << (BITS_PER_PART - shift);
        bits &= present;
    }
    return view.bound & 1 ? reverse_bits(bits) : bits;
}

/* The view's least value from `value` on; above its upper bound if there is none. */
OUTLINED word next_value(Team *team, View view, word value) {
    value = larger(value, lower(team, view));
    for (word last = upper(team, view); value <= last; value += BITS_PER_PART) {
        u32 bits = window(team, view, value);
        if (bits)
            return value + lowest_bit(bits);
    }
    return value;
}

OUTLINED bool share_a_value(Team *team, View left, View right, word first, word last) {
    for (; first <= last; first += BITS_PER_PART)
        if (window(team, left, first) & window(team, right, first))
            return true;
    return false;
}

INLINE bool are_disjoint(Team *team, View left, View right) {
    word first = larger(lower(team, left), lower(team, right));
    word last = smaller(upper(team, left), upper(team, right));
    /* Most pairs are settled by their bounds, or by the first value within both. */
    return first > last || ((is_hole(team, left, first) || is_hole(team, right, first)) &&
                            !share_a_value(team, left, right, first, last));
}
