//! Numbers and constant sets.

use super::fault::{Result, refuse};
use super::syntax::{Pair, Rule, plain_items, required};
use crate::int_set::IntSet;

pub enum Number {
    Int(i64),
    Float(f64),
}

/// Reads what the grammar calls a `numeral`.
pub fn number(text: &str) -> Result<'_, Number> {
    if let Ok(value) = text.parse() {
        return Ok(Number::Int(value));
    }
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = match magnitude.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        _ if magnitude.bytes().all(|byte| byte.is_ascii_digit()) => (10, magnitude),
        _ => return Ok(Number::Float(text.parse().expect("the grammar's floats are Rust's too"))),
    };
    match i128::from_str_radix(digits, radix).map(|magnitude| i64::try_from(sign * magnitude)) {
        Ok(Ok(value)) => Ok(Number::Int(value)),
        _ => refuse!(text, "the integer `{text:.40}` does not fit in 64 bits"),
    }
}

/// Reads a `set`; `None` if it is a set of floats.
pub fn set<'a>(pair: Pair<'a>) -> Result<'a, Option<IntSet>> {
    let mut ranges: Vec<(i64, i64)> = Vec::new();
    let mut has_floats = false;
    let mut add = |low: &'a str, high: &'a str| {
        match (bound(low)?, bound(high)?, ranges.last_mut()) {
            // A domain with one hole is listed value by value, so runs are folded at once.
            (Some(low), Some(high), Some(last)) if last.1.checked_add(1) == Some(low) => {
                last.1 = last.1.max(high);
            }
            (Some(low), Some(high), _) => ranges.extend((low <= high).then_some((low, high))),
            _ => has_floats = true,
        }
        Ok(())
    };
    for part in pair.into_inner() {
        match part.as_rule() {
            Rule::range => {
                let mut ends = part.into_inner();
                add(required(&mut ends).as_str(), required(&mut ends).as_str())?;
            }
            Rule::plain_set => plain_items(part.as_str()).try_for_each(|item| add(item, item))?,
            _ => add(part.as_str(), part.as_str())?,
        }
    }
    Ok((!has_floats).then(|| IntSet::from_ranges(ranges)))
}

/// Reads a `set` as floats: the two ends of each of its ranges.
pub fn float_ends<'a>(pair: Pair<'a>) -> Result<'a, Vec<f64>> {
    let mut texts = Vec::new();
    for part in pair.into_inner() {
        match part.as_rule() {
            Rule::range => texts.extend(part.into_inner().map(|end| end.as_str())),
            Rule::plain_set => texts.extend(plain_items(part.as_str()).flat_map(|item| [item; 2])),
            _ => texts.extend([part.as_str(); 2]),
        }
    }
    let float = |text| match number(text)? {
        Number::Int(value) => Ok(value as f64),
        Number::Float(value) => Ok(value),
    };
    texts.into_iter().map(float).collect()
}

/// One end of a range; `None` if it is a float.
fn bound(text: &str) -> Result<'_, Option<i64>> {
    Ok(match (text, number(text)?) {
        (_, Number::Int(value)) => Some(value),
        ("infinity", _) => Some(i64::MAX),
        ("-infinity", _) => Some(i64::MIN),
        (_, Number::Float(_)) => None,
    })
}
