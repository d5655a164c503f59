//! The primitives as text, for people.

use std::fmt::{self, Display, Formatter};

use super::{Constraint, Linear, Relation, Span, Term};
use crate::model::View;

impl Display for Constraint {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clause(literals) if literals.is_empty() => write!(out, "false"),
            Self::Clause(literals) => {
                write!(out, "{}", join(literals.iter().copied().map(literal), " | "))
            }
            Self::Linear(linear) => write!(out, "{linear}"),
            Self::Equal { when, unless, left, right }
                if *when == !*unless && *unless != View::TRUE && *when != View::TRUE =>
            {
                write!(out, "{} <-> {left} = {right}", literal(*when))
            }
            Self::Equal { when, unless, left, right } => {
                let sides = [(*when, "="), (*unless, "!=")].into_iter();
                let used = sides.filter(|(guard, _)| *guard != View::FALSE);
                let parts =
                    used.map(|(guard, sign)| format!("{}{left} {sign} {right}", implies(guard)));
                write!(out, "{}", join(parts, " and "))
            }
            Self::Member { guard, item, set } => write!(out, "{}{item} in {set}", implies(*guard)),
            Self::Product { left, right, result } => {
                write!(out, "product({left}, {right}) = {result}")
            }
            Self::Power { base, exponent, result } => {
                write!(out, "power({base}, {exponent}) = {result}")
            }
            Self::Maximum { items, result } => write!(out, "maximum({}) = {result}", list(items)),
            Self::Lookup { index, values, result } => {
                write!(out, "lookup({index}, {}) = {result}", list(values.iter()))
            }
            Self::Element { index, items, result } => {
                write!(out, "element({index}, {}) = {result}", list(items))
            }
            Self::Global(global) => write!(out, "{global}"),
        }
    }
}

impl Display for Linear {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let sum = sum(&self.terms);
        let relation = match self.relation {
            Relation::AtMost => "<=",
            Relation::Equal => "=",
            Relation::NotEqual => "!=",
        };
        write!(out, "{}{sum} {relation} {}", implies(self.guard), self.constant)
    }
}

impl Display for Span {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} for {}", self.start, self.length)
    }
}

pub fn sum(terms: &[Term]) -> String {
    let terms = terms.iter().map(|&Term { coefficient, view }| match view.offset {
        _ if coefficient == 1 => view.to_string(),
        0 if view.negated => format!("{}*{}", -i128::from(coefficient), -view),
        0 => format!("{coefficient}*{view}"),
        _ => format!("{coefficient}*({view})"),
    });
    join(terms, " + ").replace("+ -", "- ")
}

fn literal(view: View) -> String {
    if view.negated { format!("!{}", !view) } else { view.to_string() }
}

fn implies(guard: View) -> String {
    if guard == View::TRUE { String::new() } else { format!("{} -> ", literal(guard)) }
}

fn join(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn flag(is_set: bool, word: &str) -> &str {
    if is_set { word } else { "" }
}

pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    format!("[{}]", join(items, ", "))
}
