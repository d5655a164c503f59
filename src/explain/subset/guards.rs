//! Adds and removes the Booleans on which calls depend.

use crate::flatzinc::signature::Signature;
use crate::flatzinc::{Argument, Call, DeclarationId, Predicate, Reification};

/// `guard -> call`, if the predicate has that form.
pub fn guarded(call: &Call, guard: DeclarationId) -> Option<Call> {
    let operands = match (call.reification, &call.arguments[..]) {
        (Reification::Plain, all) | (_, [all @ .., Argument::Int(1)]) => all,
        _ => return None,
    };
    in_form(call, "_imp", operands.iter().cloned().chain([Argument::Variable(guard)]).collect())
}

/// Makes a call plain if a switch that is on makes its Boolean true. Presolve would see that too, but
/// lowering comes first, and only a plain equation can define a float.
pub fn unguard_certain(calls: &mut [Call], variables: usize) {
    let (mut waiting, mut certain) = (vec![Vec::new(); variables], Vec::new());
    for (position, call) in calls.iter().enumerate() {
        match condition(call) {
            Some(id) => waiting[id.0 as usize].push(position),
            None => certain.push(position),
        }
    }
    let (unconditional, mut next) = (certain.len(), 0);
    while let Some(&position) = certain.get(next) {
        for id in consequences(&calls[position]) {
            certain.append(&mut waiting[id.0 as usize]);
        }
        next += 1;
    }
    for &position in &certain[unconditional..] {
        let call = &mut calls[position];
        if let (Reification::Full | Reification::Half, [operands @ .., _]) =
            (call.reification, &call.arguments[..])
            && let Some(plain) = in_form(call, "", operands.into())
        {
            *call = plain;
        }
    }
}

/// The Boolean that must be true for the call to demand anything.
fn condition(call: &Call) -> Option<DeclarationId> {
    match (call.reification, call.predicate, &call.arguments[..]) {
        (Reification::Plain, Predicate::BoolClause, [_, negative]) => only_variable(negative),
        (Reification::Full | Reification::Half, _, [.., last]) => only_variable(last),
        _ => None,
    }
}

/// Booleans that the call makes true, once its [`condition`] holds.
fn consequences(call: &Call) -> Vec<DeclarationId> {
    match (call.reification, call.predicate, &call.arguments[..]) {
        (Reification::Plain, Predicate::BoolEq, [boolean, Argument::Int(1)]) => {
            boolean.variables().collect()
        }
        (Reification::Plain, Predicate::BoolClause, [positive, _]) if condition(call).is_some() => {
            only_variable(positive).into_iter().collect()
        }
        (_, Predicate::ArrayBoolAnd, [items, Argument::Variable(_) | Argument::Int(1)]) => {
            items.variables().collect()
        }
        _ => Vec::new(),
    }
}

/// If the argument is a variable, or a list of just one.
fn only_variable(argument: &Argument) -> Option<DeclarationId> {
    let is_single = !matches!(argument, Argument::Array(items) if items.len() != 1);
    argument.variables().next().filter(|_| is_single)
}

/// The call's predicate with another ending, if that exists and takes these arguments.
fn in_form(call: &Call, ending: &str, arguments: Box<[Argument]>) -> Option<Call> {
    let stem = call.name.trim_end_matches("_reif").trim_end_matches("_imp");
    let mut forms = Signature::named(&format!("{stem}{ending}")).iter();
    let Signature { name, reification, .. } =
        forms.find(|form| form.parameters.len() == arguments.len())?;
    Some(Call { name, reification: *reification, arguments, ..*call })
}
