/* Moves that keep a circuit a circuit, and a permutation a permutation: strings of stops are
 * reversed, or taken out and put in elsewhere (Taillard and others, Transportation Science 1997).
 *
 * Each makes a stop follow one that is near it (Toth and Vigo, INFORMS J. Computing 2003). The
 * arcs' costs turn most proposals down before anything is changed.
 *
 * A *handle* names a place on the route: a stop where members are successors, else a position.
 */

/* An allowance that only a forbidden arc exceeds. */
#define ANY_COST (FORBIDDEN_ARC / 8)
/* The most stops of a string that is not chosen by its ends. */
#define LONGEST_STRING 12

typedef global const Sequence *Route;

/* From `first` to `last` along the route. */
typedef struct {
    i32 first;
    i32 last;
} String;

INLINE bool by_positions(Route route) { return route->form == FORM_POSITIONS; }

/* Sums, unlike values, already show the move in hand. */
INLINE i32 member(const Lane *lane, Route route, i32 position) {
    return (i32)(sum_of(lane, lane->image[route->members + position]) - route->least);
}

INLINE i32 holder(const Lane *lane, Route route, i32 stop) {
    return (i32)sum_of(lane, lane->image[route->inverse + stop]);
}

INLINE i32 after(const Lane *lane, Route route, i32 handle) {
    return by_positions(route) ? handle + 1 : member(lane, route, handle);
}

INLINE i32 before(const Lane *lane, Route route, i32 handle) {
    return by_positions(route) ? handle - 1 : holder(lane, route, handle);
}

/* The positions just beyond either end close the route. */
INLINE i32 stop_at(const Lane *lane, Route route, i32 handle) {
    i32 count = (i32)route->count;
    if (!by_positions(route))
        return handle;
    return member(lane, route, handle < 0 ? count - 1 : handle < count ? handle : 0);
}

/* Of a position that has the stop; -1 if none does. */
OUTLINED_ON_GPU i32 handle_of(Lane *lane, Route route, i32 stop) {
    if (!by_positions(route) || route->inverse)
        return by_positions(route) ? holder(lane, route, stop) : stop;
    i32 count = (i32)route->count, start = draw_below(lane->team, count);
    lane->work += count / 4;
    ROLLED_FOR(i32 at = start; at < start + count; at++)
        if (member(lane, route, at < count ? at : at - count) == stop)
            return at < count ? at : at - count;
    return -1;
}

INLINE word arc(const Lane *lane, Route route, i32 from, i32 to) {
    if (!route->costs)
        return 0;
    word row = route->costs + stop_at(lane, route, from) * route->stops;
    return lane->image[row + stop_at(lane, route, to)];
}

OUTLINED void place_stop(Lane *lane, Route route, i32 position, i32 stop) {
    word number = lane->image[route->members + position], value = route->least + stop;
    lane->work += 2;
    if (route->inverse)
        set_sum(lane, lane->image[route->inverse + stop], position);
    set_sum(lane, number, value);
}

INLINE void swap_positions(Lane *lane, Route route, i32 one, i32 other) {
    i32 stop = member(lane, route, one);
    place_stop(lane, route, one, member(lane, route, other));
    place_stop(lane, route, other, stop);
}

/* A circuit is left open at both ends of the string, for the caller to join. */
OUTLINED void reverse_string(Lane *lane, Route route, String string) {
    if (by_positions(route)) {
        ROLLED_FOR(; string.first < string.last && !lane->failed; string.first++, string.last--)
            swap_positions(lane, route, string.first, string.last);
        return;
    }
    i32 next = member(lane, route, string.first);
    ROLLED_FOR(i32 stop = string.first; stop != string.last && !lane->failed;) {
        i32 beyond = member(lane, route, next);
        lane->failed |= arc(lane, route, next, stop) == FORBIDDEN_ARC;
        place_stop(lane, route, next, stop);
        stop = next, next = beyond;
    }
}

/* Makes `b` the neighbour of `a`, and their successors neighbours too (Croes, 1958). */
INLINE bool reverse_between(Lane *lane, Route route, i32 a, i32 b, word allowance) {
    i32 a_next = after(lane, route, a), b_next = after(lane, route, b);
    word cost = arc(lane, route, a, b) + arc(lane, route, a_next, b_next) -
                arc(lane, route, a, a_next) - arc(lane, route, b, b_next);
    if (cost > allowance || b_next == a)
        return false;
    if (by_positions(route)) {
        reverse_string(lane, route, a < b ? (String){a_next, b} : (String){b_next, a});
        return true;
    }
    /* Either side of a circuit will do, so the shorter turns. */
    i32 one = a_next, other = b_next;
    while (one != b && other != a) {
        one = member(lane, route, one), other = member(lane, route, other);
        lane->work++;
    }
    if (one != b)
        one = a, a = b, b = one, one = a_next, a_next = b_next, b_next = one;
    reverse_string(lane, route, (String){a_next, b});
    place_stop(lane, route, a, b);
    place_stop(lane, route, a_next, b_next);
    return true;
}

/* Where a string from `start` ends: after `length` handles, or before `obstacle` or a depot. */
INLINE i32 extend(Lane *lane, Route route, i32 start, i32 length, bool backwards, i32 obstacle) {
    ROLLED_FOR(; length > 1; length--) {
        i32 next = backwards ? before(lane, route, start) : after(lane, route, start);
        lane->work++;
        if (next == obstacle || next < 0 || next >= route->count ||
            (route->pinned && lane->image[route->pinned + next]))
            break;
        start = next;
    }
    return start;
}

/* Swaps two blocks of positions, of which either may be empty, and may turn the `wanted` one. */
INLINE void exchange_blocks(Lane *lane, Route route, String given, String wanted, bool turns) {
    i32 given_length = given.last - given.first + 1, length = wanted.last - wanted.first + 1;
    if (turns)
        reverse_string(lane, route, wanted);
    if (given_length == length) {
        ROLLED_FOR(i32 at = 0; at < length; at++)
            swap_positions(lane, route, given.first + at, wanted.first + at);
        return;
    }
    String left = given.first < wanted.first ? given : wanted;
    String right = given.first < wanted.first ? wanted : given;
    reverse_string(lane, route, left);
    reverse_string(lane, route, (String){left.last + 1, right.first - 1});
    reverse_string(lane, route, right);
    reverse_string(lane, route, (String){left.first, right.last});
}

/* Puts the `wanted` string after `a`. The handles from there to `end`, if any, take its place.
 * Unless `is_apart`, it is not yet known that `wanted` leads to its last stop before it meets `a`. */
INLINE bool exchange(Lane *lane, Route route, i32 a, i32 end, String wanted, bool turns,
                     bool is_apart, word allowance) {
    i32 a_next = after(lane, route, a), resume = after(lane, route, end);
    i32 left = before(lane, route, wanted.first), right = after(lane, route, wanted.last);
    i32 entry = turns ? wanted.last : wanted.first, exit = turns ? wanted.first : wanted.last;
    word cost = arc(lane, route, a, entry) + arc(lane, route, exit, resume) -
                arc(lane, route, a, a_next) - arc(lane, route, left, wanted.first) -
                arc(lane, route, wanted.last, right);
    cost += end == a ? arc(lane, route, left, right)
                     : arc(lane, route, left, a_next) + arc(lane, route, end, right) -
                           arc(lane, route, end, resume);
    if (cost > allowance || left == a)
        return false;
    ROLLED_FOR(i32 at = wanted.first; !is_apart; at = after(lane, route, at), lane->work++) {
        if (at == a || at >= route->count)
            return false;
        is_apart = at == wanted.last;
    }
    if (by_positions(route)) {
        exchange_blocks(lane, route, (String){a_next, end}, wanted, turns);
        return true;
    }
    if (turns)
        reverse_string(lane, route, wanted);
    place_stop(lane, route, a, entry);
    place_stop(lane, route, exit, resume);
    place_stop(lane, route, left, end == a ? right : a_next);
    if (end != a)
        place_stop(lane, route, end, right);
    return true;
}

INLINE bool is_left_out(const Lane *lane, Route route, i32 stop) {
    return route->form == FORM_OPTIONAL_SUCCESSORS && member(lane, route, stop) == stop;
}

/* Leaves out up to `dropped` stops after `a`, and takes `added` in there unless it is -1. */
OUTLINED bool trade_stops(Lane *lane, Route route, i32 a, i32 dropped, i32 added, word allowance) {
    /* A second cycle must not begin beside the first. */
    ROLLED_FOR(i32 stop = 0; is_left_out(lane, route, a) && stop < route->count; stop++)
        if (!is_left_out(lane, route, stop))
            return false;
    i32 first = member(lane, route, a), resume = first;
    word cost = -arc(lane, route, a, first);
    ROLLED_FOR(; dropped > 0 && resume != a; dropped--) {
        i32 next = member(lane, route, resume);
        cost += arc(lane, route, resume, resume) - arc(lane, route, resume, next);
        resume = next;
    }
    cost += added < 0 ? arc(lane, route, a, resume)
                      : arc(lane, route, a, added) + arc(lane, route, added, resume) -
                            arc(lane, route, added, added);
    if (cost > allowance)
        return false;
    ROLLED_FOR(i32 next; first != resume; first = next) {
        next = member(lane, route, first);
        place_stop(lane, route, first, first);
    }
    place_stop(lane, route, a, added < 0 ? resume : added);
    if (added >= 0)
        place_stop(lane, route, added, resume);
    return true;
}

/* Mostly one of the very nearest, and now and then any. */
INLINE i32 draw_near(Lane *lane, Route route, i32 stop) {
    u32 bits = draw(lane->team);
    if (!route->costs || bits % 32 == 0)
        return scaled(bits, (i32)route->stops);
    i32 rank = (i32)((bits >> 8 & 0xff) * (bits >> 16 & 0xff) * (bits >> 24) >> 19);
    return (i32)lane->image[route->nearest + stop * NEAREST_COUNT + rank];
}

/* 1 half of the time. */
INLINE i32 draw_length(Lane *lane) {
    u32 bits = draw(lane->team);
    return bits & 1 ? 1 : bits & 6 ? 2 + (i32)(bits >> 3 & 1) : 1 + scaled(bits, LONGEST_STRING);
}

/* Gives the member in `position` the value `stop` or, for -1, any that is likely to be good.
 * Returns false, having changed nothing, if that seems to cost more than the allowance. */
OUTLINED bool rearrange(Lane *lane, Route route, i32 position, i32 stop, word allowance) {
    Team *team = lane->team;
    i32 a = by_positions(route) ? position - 1 : position, count = (i32)route->count;
    bool is_free = stop < 0;
    lane->work += 4;
    if (is_free)
        stop = draw_near(lane, route, stop_at(lane, route, a));
    if (route->form == FORM_OPTIONAL_SUCCESSORS) {
        if (is_left_out(lane, route, a) && is_free)
            position = a, a = stop, stop = position;
        if (stop == a || (is_free && !is_left_out(lane, route, stop) && one_in(team, 8)))
            return trade_stops(lane, route, holder(lane, route, a), draw_length(lane), -1,
                               allowance);
        if (is_left_out(lane, route, stop))
            return trade_stops(lane, route, a, one_in(team, 2) ? 0 : draw_length(lane), stop,
                               allowance);
        if (is_left_out(lane, route, a))
            return trade_stops(lane, route, holder(lane, route, stop), 0, a, allowance);
    }
    i32 b = handle_of(lane, route, stop), lot = draw_below(team, 8);
    if (by_positions(route) && !route->costs) {
        /* Shifting many positions is costly to score, and seldom right without arcs to tell. */
        if (!is_free || lot % 2) {
            swap_positions(lane, route, position, b < 0 ? position : b);
            return true;
        }
        i32 reach = 2 + (count >> draw_below(team, highest_bit((u32)count) + 1));
        b = position + draw_below(team, 2 * reach) - reach;
    }
    if (b < 0 || b >= count || b == a || b == after(lane, route, a))
        return false;
    if (lot < 2)
        return reverse_between(lane, route, a, b, allowance);
    String wanted = {b, b};
    i32 end = a;
    bool turns = lot == 2, is_apart = lot != 7 || route->pinned;
    if (!is_apart) {
        /* A string of any length, whose far end also finds a near neighbour. */
        stop = draw_near(lane, route, stop_at(lane, route, after(lane, route, a)));
        wanted.last = handle_of(lane, route, stop);
        if (wanted.last < 0 || is_left_out(lane, route, stop))
            return false;
    } else {
        /* Between depots, strings as long as can be make two routes exchange their tails. */
        i32 far = extend(lane, route, b, lot == 7 ? count : draw_length(lane), turns, a);
        wanted = turns ? (String){far, b} : (String){b, far};
        if (lot >= 5)
            end = extend(lane, route, a, lot == 7 ? count : 1 + draw_length(lane), false,
                         wanted.first);
        if (after(lane, route, end) == wanted.first)
            end = a;
    }
    return exchange(lane, route, a, end, wanted, turns, is_apart, allowance);
}
