/* power: x ^ y = z, where a negative exponent means 1 div x ^ -y
 *
 * Method       While x >= 1 and y >= 0 the power rises with both, so their bounds give those of z.
 *              Otherwise it waits until they are fixed.
 * Consistency  z is fixed once x and y are.
 * Wakes on     Any bound of x or y.
 * Cost         O(bits of a word).
 * Reason       The bounds of x and y.
 */

OUTLINED word saturated_power(word base, word exponent) {
    if (magnitude(base) <= 1)
        return exponent == 0 ? 1 : exponent & 1 ? base : magnitude(base);
    word power = exponent >= 0;
    for (; exponent > 0 && magnitude(power) < BEYOND; exponent--)
        power = saturated_product(power, base);
    return power;
}

INLINE void propagate_power(Team *team, global const Operation *record) {
    word base_low = lower(team, record->left), base_high = upper(team, record->left);
    word exponent_low = lower(team, record->right), exponent_high = upper(team, record->right);
    bool fixed = base_low == base_high && exponent_low == exponent_high;
    if (fixed && base_low == 0 && exponent_low < 0) {
        fail(team, 0);
    } else if (fixed || (base_low >= 1 && exponent_low >= 0)) {
        at_least(team, record->result, saturated_power(base_low, exponent_low), 0);
        at_most(team, record->result, saturated_power(base_high, exponent_high), 0);
    }
}

#if LEARNING
static void explain_power(const Inquiry *inquiry, const Operation *record) {
    cite_bounds(inquiry, record->left);
    cite_bounds(inquiry, record->right);
}
#endif
