/* product: x * y = z
 *
 * Method       Interval arithmetic that saturates. A factor whose sign is known is turned to be
 *              non-negative, which leaves few cases.
 * Consistency  Bounds, over the reals, once the signs of x and y are known.
 * Wakes on     Any bound.
 * Cost         O(1).
 * Reason       With known signs, those signs and one bound of each other argument; else both.
 */

enum { PRODUCT_LEFT, PRODUCT_RIGHT, PRODUCT_RESULT, PRODUCT_ARGUMENTS };

/* A detail is the pruned argument, plus PRODUCT_ARGUMENTS times these. */
enum { PRODUCT_LEFT_TURNED = 1, PRODUCT_RIGHT_TURNED = 2, PRODUCT_SIGNED = 4 };

INLINE word magnitude(word value) { return value < 0 ? -value : value; }

INLINE word saturated_product(word left, word right) {
#if WIDE
    bool small = (magnitude(left) | magnitude(right)) >> 31 == 0;
    if (!small && left != 0 && magnitude(right) > BEYOND / magnitude(left))
        return (left < 0) == (right < 0) ? BEYOND : -BEYOND;
#endif
    return narrowed((i64)left * right);
}

INLINE word floor_quotient(word dividend, word positive_divisor) {
    return dividend / positive_divisor - (dividend % positive_divisor < 0);
}

/* Bounds `factor` from above by `product / other`, where `other` is not negative. */
OUTLINED void bound_factor(Team *team, View factor, View other, View product, word detail) {
    word limit = upper(team, product);
    word divisor = limit < 0 ? upper(team, other) : lower(team, other);
    if (divisor > 0 && saturated_product(upper(team, factor), divisor) > limit)
        at_most(team, factor, floor_quotient(limit, divisor), detail);
}

OUTLINED void propagate_product(Team *team, global const Operation *record) {
    View factors[2] = {record->left, record->right}, result = record->result;
    word form = 0;
    for (i32 side = 0; side < 2; side++) {
        if (lower(team, factors[side]) < 0 && upper(team, factors[side]) <= 0) {
            factors[side] = negated(factors[side]);
            result = negated(result);
            form |= PRODUCT_LEFT_TURNED << side;
        }
    }
    word low[2] = {lower(team, factors[0]), lower(team, factors[1])};
    word high[2] = {upper(team, factors[0]), upper(team, factors[1])};
    form = (form | (low[0] >= 0 && low[1] >= 0 ? PRODUCT_SIGNED : 0)) * PRODUCT_ARGUMENTS;
    word least = BEYOND, greatest = -BEYOND;
    for (i32 corner = 0; corner < 4; corner++) {
        word value =
            saturated_product(corner & 1 ? high[0] : low[0], corner & 2 ? high[1] : low[1]);
        least = smaller(least, value);
        greatest = larger(greatest, value);
    }
    at_least(team, result, least, form + PRODUCT_RESULT);
    at_most(team, result, greatest, form + PRODUCT_RESULT);
    for (i32 side = 0; side < 2; side++) {
        View factor = factors[side], other = factors[1 - side];
        if (low[1 - side] >= 0) {
            bound_factor(team, factor, other, result, form + side);
            bound_factor(team, negated(factor), other, negated(result), form + side);
        } else if (lower(team, result) > 0 || upper(team, result) < 0) {
            word reach = larger(-lower(team, result), upper(team, result));
            at_least(team, factor, -reach, form + side);
            at_most(team, factor, reach, form + side);
        }
    }
}

#if LEARNING
static void explain_product(const Inquiry *inquiry, const Operation *record) {
    View arguments[PRODUCT_ARGUMENTS] = {record->left, record->right, record->result};
    word pruned = inquiry->detail % PRODUCT_ARGUMENTS, form = inquiry->detail / PRODUCT_ARGUMENTS;
    if (!(form & PRODUCT_SIGNED)) {
        for (i32 at = 0; at < PRODUCT_ARGUMENTS; at++)
            if (at != pruned)
                cite_bounds(inquiry, arguments[at]);
        return;
    }
    for (i32 side = 0; side < 2; side++) {
        if (form & PRODUCT_LEFT_TURNED << side) {
            arguments[side] = negated(arguments[side]);
            arguments[PRODUCT_RESULT] = negated(arguments[PRODUCT_RESULT]);
        }
        cite_at_least(inquiry, arguments[side], 0);
    }
    bool rose = needs_lower(inquiry, arguments[pruned]);
    for (i32 at = 0; at < PRODUCT_ARGUMENTS; at++) {
        /* The product moves with each factor, and the factors move against each other. */
        bool along = at == PRODUCT_RESULT || pruned == PRODUCT_RESULT;
        if (at != pruned)
            cite_lower(inquiry, along == rose ? arguments[at] : negated(arguments[at]));
    }
}
#endif
