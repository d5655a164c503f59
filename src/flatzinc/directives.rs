//! Reads a program's [`Directives`](super::Directives).

use super::fault::{Result, refuse};
use super::reader::Reader;
use super::signature::{Parameter, Signature};
use super::syntax::{Pair, Pairs, Rule, required};
use super::{Argument, OnRestart, Remark, Strength};
use crate::parameter::{BOOL, BOOLS, INT, NUMBER};

/// The parameters of a predicate that is a directive.
fn parameters(name: &str) -> Option<&'static [Parameter]> {
    Some(match name {
        "fzn_assume" => &[BOOLS],
        "fzn_pharos_switch" | "fzn_on_restart_complete" => &[BOOL],
        "fzn_on_restart_status" => &[INT],
        "fzn_on_restart_sol_bool" | "fzn_on_restart_last_val_bool" => &[BOOL, BOOL],
        "fzn_on_restart_sol_int" | "fzn_on_restart_last_val_int" => &[INT, INT],
        "fzn_on_restart_uniform_int" => &[NUMBER, NUMBER, INT],
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// A constraint item whose predicate begins with `fzn_`, as no [`Signature`] does.
    pub(super) fn directive(&mut self, name: &'a str, expressions: Pairs<'a>) -> Result<'a, ()> {
        let Some(parameters) = parameters(name) else {
            refuse!(name, "unknown predicate `{name}`: was the model compiled for another solver?");
        };
        if expressions.len() != parameters.len() {
            refuse!(
                name,
                "`{name}` takes {} arguments, not {}",
                parameters.len(),
                expressions.len()
            );
        }
        let directive = match &self.arguments(name, parameters, expressions)?[..] {
            [Argument::Array(items)] => {
                for item in items.iter() {
                    self.remark(Remark::Assumption);
                    self.make_true(item);
                }
                return Ok(());
            }
            [switch] if name.ends_with("switch") => {
                self.make_true(switch);
                return Ok(());
            }
            [marker] if name.ends_with("complete") => {
                OnRestart::Complete { marker: marker.clone() }
            }
            [result] => OnRestart::Status { result: result.clone() },
            [input, result] if name.contains("_sol_") => {
                OnRestart::Solution { input: input.clone(), result: result.clone() }
            }
            [input, result] => {
                OnRestart::LastValue { input: input.clone(), result: result.clone() }
            }
            [Argument::Int(low), Argument::Int(high), _] if low > high => {
                refuse!(name, "`{name}` has no value to draw from {low}..{high}")
            }
            [low, high, result] => {
                OnRestart::Uniform { low: low.clone(), high: high.clone(), result: result.clone() }
            }
            _ => unreachable!("the arguments fit their parameters"),
        };
        self.program.directives.on_restart.push(directive);
        Ok(())
    }

    /// Keeps an annotation of the next call, if it says where that comes from.
    pub(super) fn note_source(&mut self, annotation: Pair<'a>) {
        if !annotation.as_str().starts_with(['m', 'p']) {
            return;
        }
        let mut parts = annotation.into_inner();
        let remark = match required(&mut parts).as_str() {
            "mzn_constraint_name" | "mzn_expression_name" => Remark::Name,
            "mzn_path" => Remark::Path,
            "pharos_part" => Remark::Part,
            _ => return,
        };
        let argument = parts.next().and_then(|arguments| arguments.into_inner().next());
        if let Some(string) = argument.filter(|argument| argument.as_rule() == Rule::string) {
            self.remark(remark(unquoted(string.as_str())));
        }
    }

    fn remark(&mut self, remark: Remark) {
        self.program.directives.remarks.push((self.program.constraints.len(), remark));
    }

    fn make_true(&mut self, boolean: &Argument) {
        let arguments = [boolean.clone(), Argument::Int(1)].into();
        self.post(&Signature::named("bool_eq")[0], arguments, Strength::Default);
    }
}

/// The text of a string literal, on one line.
fn unquoted(literal: &str) -> Box<str> {
    let mut letters = literal[1..literal.len() - 1].chars();
    let unescaped = std::iter::from_fn(|| match letters.next()? {
        '\\' => letters.next().map(|escaped| if "ntr".contains(escaped) { ' ' } else { escaped }),
        letter => Some(if letter.is_control() { ' ' } else { letter }),
    });
    unescaped.collect()
}
