//! Reads the solve item's annotations. They are hints, so a faulty one is only warned about.

use clap::ValueEnum;
use rustc_hash::FxHashSet;

use super::builder::Builder;
use crate::flatzinc::{Annotation, Argument, Type};
use crate::model::{
    Phase, Reconstruction, Restart, SearchAnnotations, ValueOrder, VariableOrder, View,
};

pub fn read(builder: &Builder, annotations: &[Annotation]) -> SearchAnnotations {
    let mut reader =
        Reader { builder, search: SearchAnnotations::default(), warned: FxHashSet::default() };
    annotations.iter().for_each(|annotation| reader.annotation(annotation));
    reader.search
}

struct Reader<'a> {
    builder: &'a Builder<'a>,
    search: SearchAnnotations,
    warned: FxHashSet<&'a str>,
}

impl<'a> Reader<'a> {
    fn annotation(&mut self, annotation: &'a Annotation) {
        match annotation {
            Annotation::List(parts) => parts.iter().for_each(|part| self.annotation(part)),
            Annotation::Call(name, arguments) => {
                if self.call(name, arguments).is_none() && self.warned.insert(name) {
                    log::warn!("ignoring the unknown search annotation `{name}`");
                }
            }
            Annotation::Value(_) | Annotation::Text => {}
        }
    }

    /// `None` if the annotation is not understood.
    fn call(&mut self, name: &str, arguments: &'a [Annotation]) -> Option<()> {
        match (name, arguments) {
            ("seq_search" | "warm_start_array", [parts]) => self.annotation(parts),
            // An exact float needs no precision, and the others are not branched on.
            ("int_search" | "bool_search" | "set_search", [items, variables, values, ..])
            | ("float_search", [items, _, variables, values, ..]) => {
                let items = array(items)?;
                let variable_order = self.choice(variables, VariableOrder::InputOrder)?;
                let value_order = self.choice(values, ValueOrder::IndomainMin)?;
                let phase = if name == "set_search" {
                    self.set_phase(items, value_order)
                } else {
                    Phase { items: self.views(items), variable_order, value_order }
                };
                self.search.phases.push(phase);
            }
            ("warm_start", [items, values]) => {
                for (item, value) in array(items)?.iter().zip(array(values)?) {
                    self.warm_start(item, value);
                }
            }
            // A third argument holds a solution to start from.
            ("relax_and_reconstruct", [items, percent, start @ ..]) => {
                let items = array(items)?;
                let keep_percent = integer(percent)?.clamp(0, 100);
                self.search.reconstruction =
                    Some(Reconstruction { items: self.views(items), keep_percent });
                for (item, value) in items.iter().zip(start.first().and_then(array).unwrap_or(&[]))
                {
                    self.warm_start(item, value);
                }
            }
            ("restart_none", []) => self.search.restart = None,
            ("restart_constant", [scale]) => {
                self.search.restart = Some(Restart::Constant(positive(scale)?))
            }
            ("restart_linear", [scale]) => {
                self.search.restart = Some(Restart::Linear(positive(scale)?))
            }
            ("restart_luby", [scale]) => {
                self.search.restart = Some(Restart::Luby(positive(scale)?))
            }
            ("restart_geometric", [base, scale]) => {
                self.search.restart =
                    Some(Restart::Geometric(float(base)?.max(1.0), positive(scale)?));
            }
            // The compiler has already posted the predicate that it names.
            ("on_restart", [_]) => {}
            _ if name.starts_with("mzn_") || name.starts_with("ctx_") => {}
            _ => return None,
        }
        Some(())
    }

    fn choice<T: ValueEnum>(&mut self, annotation: &'a Annotation, fallback: T) -> Option<T> {
        let Annotation::Call(name, _) = annotation else { return None };
        let choice = T::from_str(name, false).ok();
        if choice.is_none() && self.warned.insert(name) {
            log::warn!("ignoring the unknown search choice `{name}`");
        }
        Some(choice.unwrap_or(fallback))
    }

    fn views(&self, items: &[Argument]) -> Vec<View> {
        items.iter().flat_map(|item| self.builder.sources_of(item)).copied().collect()
    }

    /// Decides the sets in turn. The value order says which element is next, and whether it is
    /// first included or excluded.
    fn set_phase(&self, sets: &[Argument], order: ValueOrder) -> Phase {
        use ValueOrder::*;

        let mut items = Vec::new();
        for set in sets {
            let mut members: Vec<_> = self.builder.sources_of(set).iter().enumerate().collect();
            let middle = members.len().saturating_sub(1) / 2;
            match order {
                IndomainMax | OutdomainMax | IndomainReverseSplit => members.reverse(),
                IndomainMedian | IndomainMiddle | OutdomainMedian => {
                    members.sort_by_key(|(position, _)| position.abs_diff(middle));
                }
                _ => {}
            }
            items.extend(members.into_iter().map(|(_, &member)| member));
        }
        let random = matches!(order, IndomainRandom | IndomainSplitRandom | OutdomainRandom);
        let exclude =
            matches!(order, OutdomainMin | OutdomainMax | OutdomainMedian | OutdomainRandom);
        Phase {
            items,
            variable_order: if random { VariableOrder::Random } else { VariableOrder::InputOrder },
            value_order: if exclude { IndomainMin } else { IndomainMax },
        }
    }

    fn warm_start(&mut self, item: &Argument, value: &Argument) {
        let Argument::Variable(id) = item else { return };
        let declaration = &self.builder.declarations[id.0 as usize];
        let views = self.builder.sources_of(item).iter().copied();
        match (declaration.kind, value) {
            (Type::Bool | Type::Int, &Argument::Int(value)) => {
                self.search.warm_start.extend(views.zip([value]));
            }
            (Type::Set, Argument::Set(set)) => {
                let values =
                    declaration.domain.values().map(|element| set.contains(element).into());
                self.search.warm_start.extend(views.zip(values));
            }
            _ => {}
        }
    }
}

fn array(annotation: &Annotation) -> Option<&[Argument]> {
    match annotation {
        Annotation::Value(Argument::Array(items)) => Some(items),
        _ => None,
    }
}

fn integer(annotation: &Annotation) -> Option<i64> {
    let Annotation::Value(Argument::Int(value)) = annotation else { return None };
    Some(*value)
}

fn positive(annotation: &Annotation) -> Option<u64> {
    integer(annotation).map(|value| value.max(1) as u64)
}

fn float(annotation: &Annotation) -> Option<f64> {
    match annotation {
        Annotation::Value(Argument::Float(value)) => Some(*value),
        _ => integer(annotation).map(|value| value as f64),
    }
}
