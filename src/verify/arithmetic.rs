//! Sums and powers, which can pass even 128 bits.

use std::cmp::Ordering;

/// Compares the exact sum of products with `constant`.
pub fn compare_sum(terms: impl Iterator<Item = (i128, i128)>, constant: i128) -> Ordering {
    // The sum is `carries * 2^128 + low`.
    let (mut carries, mut low) = (0, 0_i128);
    for product in terms.map(|(coefficient, value)| coefficient * value) {
        let (sum, wrapped) = low.overflowing_add(product);
        low = sum;
        if wrapped {
            carries += product.signum();
        }
    }
    (carries, low).cmp(&(0, constant))
}

/// `base` to the `exponent`, which if negative means `1 div base^-exponent`.
///
/// `None` if that is undefined, or too large to equal any value.
pub fn power(base: i128, exponent: i128) -> Option<i128> {
    match (base, exponent) {
        (_, 0) | (1, _) => Some(1),
        (-1, _) => Some(if exponent % 2 == 0 { 1 } else { -1 }),
        (0, ..0) => None,
        (0, _) | (_, ..0) => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}
