//! A model as text, for people. Variables are `x1`, `x2` and so on, by their ids.

use std::fmt::{self, Display, Formatter};

use clap::ValueEnum;

use super::{Constraint, Linear, Model, Relation, Span, Term, View};

impl Display for Model {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut aliases = vec![Vec::new(); self.domains.len()];
        for (name, source) in self.names.iter().zip(&self.sources) {
            aliases[source.variable.index()].push(format!("{name} = {source}"));
        }
        for (index, (domain, aliases)) in self.domains.iter().zip(aliases).enumerate().skip(1) {
            let comment = if aliases.is_empty() { "" } else { "  % " };
            writeln!(out, "variable x{index} in {domain}{comment}{}", aliases.join(", "))?;
        }
        for (constraint, origin) in self.constraints.with_origins() {
            let comment = self.place_of(origin).map(|place| format!("  % {place}"));
            writeln!(out, "constraint {constraint}{}", comment.unwrap_or_default())?;
        }
        for phase in &self.search.phases {
            let (variables, values) = (name(phase.variable_order), name(phase.value_order));
            writeln!(out, "search {variables}, {values}: {}", list(&phase.items))?;
        }
        match self.objective {
            Some(objective) if objective.negated => writeln!(out, "minimize {}", -objective),
            Some(objective) => writeln!(out, "maximize {objective}"),
            None => writeln!(out, "satisfy"),
        }
    }
}

impl Display for Constraint {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let flag = |set: &bool, word| if *set { word } else { "" };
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
            Self::AllDifferent { items, except, hall } => {
                let except =
                    if except.is_empty() { String::new() } else { format!(", except {except}") };
                write!(out, "all_different({}{except}{})", list(items), flag(hall, ", hall"))
            }
            Self::Inverse { forward, backward } => {
                write!(out, "inverse({}, {})", list(forward), list(backward))
            }
            Self::Circuit { successors, partial } => {
                write!(out, "circuit({}{})", list(successors), flag(partial, ", partial"))
            }
            Self::Cumulative { tasks, capacity } => {
                let tasks = tasks.iter().map(|(span, demand)| format!("{span} using {demand}"));
                write!(out, "cumulative({}) <= {capacity}", list(tasks))
            }
            Self::Disjunctive { tasks, strict } => {
                write!(out, "disjunctive({}{})", list(tasks), flag(strict, ", strict"))
            }
            Self::Diffn { boxes, strict } => {
                write!(out, "diffn({}{})", list(boxes.iter().map(list)), flag(strict, ", strict"))
            }
            Self::Count { items, shift, values, count } => {
                write!(out, "count({}, {values} shifted by {shift}) = {count}", list(items))
            }
        }
    }
}

impl Display for Linear {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let terms = self.terms.iter().map(|&Term { coefficient, view }| match view.offset {
            _ if coefficient == 1 => view.to_string(),
            0 if view.negated => format!("{}*{}", -i128::from(coefficient), -view),
            0 => format!("{coefficient}*{view}"),
            _ => format!("{coefficient}*({view})"),
        });
        let sum = join(terms, " + ").replace("+ -", "- ");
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

impl Display for View {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let sign = if self.negated { "-" } else { "" };
        match (self.variable.index(), self.offset) {
            (0, value) => write!(out, "{value}"),
            (index, 0) => write!(out, "{sign}x{index}"),
            (index, offset) => write!(out, "{sign}x{index}{offset:+}"),
        }
    }
}

fn literal(view: View) -> String {
    if view.negated { format!("!{}", !view) } else { view.to_string() }
}

fn implies(guard: View) -> String {
    if guard == View::TRUE { String::new() } else { format!("{} -> ", literal(guard)) }
}

fn name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn join(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    format!("[{}]", join(items, ", "))
}
