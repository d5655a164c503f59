//! Groups a program's calls into the constraints that its modeller knows.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::path::Source;
use crate::flatzinc::{Argument, Call, Predicate, Program, Reification, Remark};
use crate::minizinc::Site;

/// The variables of a call that its label names.
const NAMES_SHOWN: usize = 6;

#[derive(Debug)]
pub struct Part {
    pub label: String,
    /// Positions among the program's constraints.
    pub calls: Vec<usize>,
    /// The rounds of one loop have the same, and follow each other.
    pub family: usize,
    /// Whether it defines a variable.
    pub is_definition: bool,
}

/// No two share a call. A call that belongs to none always holds.
#[derive(Debug, Default)]
pub struct Parts(Vec<Part>);

impl Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.0
    }
}

impl Parts {
    /// The switches of a rewritten model, in the order of its text.
    pub fn of_switches(program: &Program, sites: &[Site]) -> Self {
        let switches = program.directives.remarks.iter().filter_map(|(call, remark)| {
            let Remark::Part(label) = remark else { return None };
            let (number, rest) = label.split_once('|')?;
            let number = number.parse().ok().filter(|&number| number < sites.len())?;
            Some((number, rest.split_once('|')?, *call))
        });
        let mut switches: Vec<(usize, _, _)> = switches.collect();
        switches.sort_by_key(|&(number, ..)| number);
        Self::grouped(switches.into_iter().map(|(number, (indices, name), call)| {
            let Site { file, line, quote, is_definition } = &sites[number];
            let label = match name {
                "" => format!("{file}:{line}{indices}: {quote}"),
                _ => format!("{name} ({file}:{line}{indices})"),
            };
            Part { label, calls: vec![call], family: number, is_definition: *is_definition }
        }))
    }

    /// The Booleans of `assume`, by their names in the FlatZinc.
    pub fn of_assumptions(program: &Program) -> Self {
        let remarks = program.directives.remarks.iter();
        Self::grouped(remarks.filter(|(_, remark)| *remark == Remark::Assumption).map(
            |&(call, _)| {
                let label = match program.constraints[call].arguments[0] {
                    Argument::Variable(id) => program.variables[id.0 as usize].name.to_string(),
                    ref constant => matches!(constant, Argument::Int(1)).to_string(),
                };
                Part { label, calls: vec![call], family: 0, is_definition: false }
            },
        ))
    }

    /// The calls as they are. Those with the same name and source make one part.
    pub fn of_calls(program: &Program) -> Self {
        let (mut names, mut sources) = (FxHashMap::default(), FxHashMap::default());
        for (call, remark) in &program.directives.remarks {
            match remark {
                Remark::Name(name) => _ = names.insert(*call, name),
                Remark::Path(path) => {
                    sources.extend(Source::of(path).map(|source| (*call, source)))
                }
                Remark::Assumption | Remark::Part(_) => {}
            }
        }
        let calls = program.constraints.iter().enumerate();
        Self::grouped(calls.filter(|(_, call)| !only_names_a_truth(program, call)).map(
            |(position, call)| {
                let (family, label) = match (names.get(&position), sources.get(&position)) {
                    (Some(name), Some(source)) => (0, format!("{name} ({source})")),
                    (Some(name), None) => (0, name.to_string()),
                    (None, Some(source)) => (0, source.to_string()),
                    (None, None) => (position, describe(program, call)),
                };
                Part { label, calls: vec![position], family, is_definition: false }
            },
        ))
    }

    /// Joins those with the same family and label.
    fn grouped(pieces: impl Iterator<Item = Part>) -> Self {
        let (mut parts, mut positions) = (Vec::<Part>::new(), FxHashMap::default());
        for piece in pieces {
            let position =
                *positions.entry((piece.family, piece.label.clone())).or_insert(parts.len());
            match parts.get_mut(position) {
                Some(part) => part.calls.extend(piece.calls),
                None => parts.push(piece),
            }
        }
        Self(parts)
    }
}

/// Such a call rules nothing out, and the compiler shares it among constraints.
fn only_names_a_truth(program: &Program, call: &Call) -> bool {
    (call.reification != Reification::Plain || call.predicate == Predicate::Bool2Int)
        && matches!(
            call.arguments.last(),
            Some(Argument::Variable(id)) if program.variables[id.0 as usize].derived
        )
}

fn describe(program: &Program, call: &Call) -> String {
    let mut names = call.variables().map(|id| program.variables[id.0 as usize].name.as_str());
    let mut shown: Vec<_> = names.by_ref().take(NAMES_SHOWN).collect();
    shown.extend(names.next().map(|_| "..."));
    let on = if shown.is_empty() { "" } else { " on " };
    format!("line {} of the FlatZinc: {}{on}{}", call.line, call.name, shown.join(", "))
}
