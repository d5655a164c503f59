//! Declarations of parameters, variables and arrays, and the outputs that they ask for.

use super::fault::{Result, refuse};
use super::limits::{MAX_COPIED_RANGES, MAX_SET_UNIVERSE, MAX_VARIABLES};
use super::literal;
use super::reader::{Reader, next_annotation};
use super::scope::{Typed, check_length};
use super::signature::{Parameter, Signature};
use super::syntax::{Pair, Pairs, Rule, optional, required};
use super::{Argument, Declaration, DeclarationId, Items, Output, Strength, Type};
use crate::int_set::IntSet;

/// All that a declaration says before its `=`.
struct Head<'a> {
    name: &'a str,
    /// `None` unless it declares an array.
    length: Option<usize>,
    variable: bool,
    element: Element,
    finite: bool,
    derived: bool,
    /// The dimensions to print it with; `None` unless it is an output.
    output: Option<Vec<(i64, i64)>>,
}

/// The type of a declaration or of its items.
enum Element {
    /// With the domain or universe.
    Discrete(Type, IntSet),
    /// With the ends of the domain's ranges, if it has one.
    Float(Option<Vec<f64>>),
    FloatSet,
}

impl<'a> Reader<'a> {
    pub fn declaration(&mut self, mut parts: Pairs<'a>) -> Result<'a, ()> {
        let Head { name, length, variable, element, finite, derived, output } =
            self.head(&mut parts)?;
        let definition = parts.next().map(|pair| required(&mut pair.into_inner()));
        if !variable && definition.is_none() {
            refuse!(name, "the parameter `{name}` has no value, as only MiniZinc (.mzn) allows");
        }
        let (kind, domain, float_ends) = match (element, &definition) {
            (Element::Discrete(kind, domain), _) => (kind, domain, None),
            (Element::Float(ends), _) => (Type::Float, IntSet::range(0, 0), ends),
            (Element::FloatSet, Some(set)) if !variable && length.is_none() && output.is_none() => {
                return self.scope.declare(name, self.scope.value(set.clone())?);
            }
            (Element::FloatSet, _) => {
                refuse!(name, "`{name}` must be a single constant, as it holds sets of floats")
            }
        };

        let declared = Parameter { kind, array: length.is_some(), constant: !variable };
        let value = definition.map(|pair| self.definition(name, declared, pair)).transpose()?;
        let template = Declaration { name: name.into(), kind, domain, finite, derived };
        let typed = match (length, value) {
            (None, value) if variable => self.variable(name, template, value)?,
            (Some(length), None) => self.variable_array(name, &template, length)?,
            (_, Some(value)) => {
                let items = items(&value.argument);
                if length.is_some_and(|length| length != items.len()) {
                    refuse!(
                        name,
                        "the index set of `{name}` does not fit its {} items",
                        items.len()
                    );
                }
                if kind != Type::Float {
                    self.restrict(name, items, &template.domain)?;
                }
                Typed { kind: Some(kind), ..value }
            }
            (None, None) => unreachable!("a parameter without a value was refused"),
        };
        if let Some(ends) = float_ends {
            check_copies(name, ends.len() / 2, items(&typed.argument).len())?;
            self.restrict_floats(items(&typed.argument), ends);
        }
        if let Some(dimensions) = output {
            self.output(name, kind, dimensions, &typed.argument)?;
        }
        self.scope.declare(name, typed)
    }

    fn head(&self, parts: &mut Pairs<'a>) -> Result<'a, Head<'a>> {
        let length = optional(parts, Rule::array).map(array_length).transpose()?;
        let variable = optional(parts, Rule::variable).is_some();
        let set_of = optional(parts, Rule::set_of).is_some();
        let base = required(parts);
        let finite = base.as_rule() != Rule::int_type && !base.as_str().contains("infinity");
        let element = element_type(base, set_of)?;
        let name = required(parts).as_str();
        let mut head =
            Head { name, length, variable, element, finite, derived: false, output: None };
        while let Some(annotation) = next_annotation(parts)? {
            let mut parts = annotation.into_inner();
            match required(&mut parts).as_str() {
                "var_is_introduced" | "is_defined_var" => head.derived = true,
                "output_var" => head.output = Some(Vec::new()),
                "output_array" => head.output = Some(self.dimensions(name, parts.next())?),
                _ => {}
            }
        }
        Ok(head)
    }

    /// Reads the arguments of `output_array`.
    fn dimensions(
        &self,
        name: &'a str,
        arguments: Option<Pair<'a>>,
    ) -> Result<'a, Vec<(i64, i64)>> {
        let list = arguments.and_then(|arguments| arguments.into_inner().next());
        let list = list.map(|list| self.scope.value(list)).transpose()?;
        let ranges = list.and_then(|list| {
            let ranges = items(&list.argument).iter().map(|item| match item {
                Argument::Set(set) if !set.has_holes() => Some(set.bounds()),
                _ => None,
            });
            ranges.collect::<Option<Vec<_>>>()
        });
        match ranges {
            Some(ranges) if !ranges.is_empty() => Ok(ranges),
            _ => refuse!(name, "the `output_array` of `{name}` needs a list of ranges"),
        }
    }

    fn definition(&self, name: &str, declared: Parameter, value: Pair<'a>) -> Result<'a, Typed> {
        let text = value.as_str();
        let value = self.scope.value(value)?;
        if !value.fits(declared) {
            refuse!(text, "`{name}` must be {declared}, not `{text:.40}`");
        }
        Ok(value)
    }

    fn variable(
        &mut self,
        name: &'a str,
        mut declaration: Declaration,
        value: Option<Typed>,
    ) -> Result<'a, Typed> {
        let kind = declaration.kind;
        let value = value.map(|value| value.argument);
        let universe = match &value {
            Some(Argument::Set(set)) => Some(&**set),
            Some(Argument::Variable(id)) if kind == Type::Set => {
                Some(&self.program.variables[id.0 as usize].domain)
            }
            _ => None,
        };
        if let Some(universe) = universe {
            declaration.domain = declaration.domain.intersection(universe);
        }
        self.count_variables(name, &declaration, 1)?;
        let variable = self.push_variable(declaration);
        if let Some(value) = value {
            self.equate(kind, variable.clone(), value);
        }
        Ok(Typed::scalar(variable, kind))
    }

    /// An array without a value, as old files have them, declares its own variables.
    fn variable_array(
        &mut self,
        name: &'a str,
        template: &Declaration,
        length: usize,
    ) -> Result<'a, Typed> {
        self.count_variables(name, template, length as u64)?;
        check_copies(name, template.domain.ranges().len(), length)?;
        let items = (1..length + 1).map(|index| {
            let name = format!("{name}[{index}]").into();
            self.push_variable(Declaration { name, domain: template.domain.clone(), ..*template })
        });
        let argument = Argument::Array(Items::exactly(items));
        Ok(Typed { argument, kind: Some(template.kind), constant: length == 0 })
    }

    /// Makes room within the limits for `copies` variables like `template`.
    fn count_variables(
        &mut self,
        name: &'a str,
        template: &Declaration,
        copies: u64,
    ) -> Result<'a, ()> {
        let weight = match template.kind {
            Type::Set => checked_size(name, &template.domain)?.max(1),
            Type::Bool | Type::Int | Type::Float => 1,
        };
        self.variable_count += weight * copies;
        if self.variable_count > MAX_VARIABLES {
            refuse!(name, "`{name}` takes the model past the limit of {MAX_VARIABLES} variables");
        }
        Ok(())
    }

    fn push_variable(&mut self, declaration: Declaration) -> Argument {
        let id = DeclarationId(self.program.variables.len() as u32);
        self.program.variables.push(declaration);
        Argument::Variable(id)
    }

    fn equate(&mut self, kind: Type, left: Argument, right: Argument) {
        let name = match kind {
            Type::Bool => "bool_eq",
            Type::Int => "int_eq",
            Type::Set => "set_eq",
            Type::Float => "float_eq",
        };
        self.post(&Signature::named(name)[0], [left, right].into(), Strength::Default);
    }

    /// Holds the items of an array to its declared element domain.
    fn restrict(&mut self, name: &'a str, items: &[Argument], domain: &IntSet) -> Result<'a, ()> {
        if domain.ranges() == [(i64::MIN, i64::MAX)] {
            return Ok(());
        }
        let variables = items.iter().filter(|item| matches!(item, Argument::Variable(_)));
        check_copies(name, domain.ranges().len(), variables.count())?;
        let mut satisfiable = true;
        for item in items {
            match item {
                Argument::Variable(id) => {
                    let own = &mut self.program.variables[id.0 as usize].domain;
                    if own != domain {
                        *own = own.intersection(domain);
                    }
                }
                Argument::Int(value) => satisfiable &= domain.contains(*value),
                Argument::Set(set) => satisfiable &= set.intersection(domain) == **set,
                Argument::Float(_) | Argument::Array(_) => unreachable!("the items are discrete"),
            }
        }
        if !satisfiable {
            self.equate(Type::Bool, Argument::Int(0), Argument::Int(1));
        }
        Ok(())
    }

    fn restrict_floats(&mut self, items: &[Argument], ends: Vec<f64>) {
        let (name, domain) = match *ends {
            [low, high] => ("float_in", vec![Argument::Float(low), Argument::Float(high)]),
            _ => ("float_dom", vec![Typed::float_set(ends).argument]),
        };
        for item in items {
            let arguments = std::iter::once(item).chain(&domain).cloned().collect();
            self.post(&Signature::named(name)[0], arguments, Strength::Default);
        }
    }

    fn output(
        &mut self,
        name: &'a str,
        kind: Type,
        dimensions: Vec<(i64, i64)>,
        value: &Argument,
    ) -> Result<'a, ()> {
        let sizes = dimensions.iter().map(|&(low, high)| IntSet::range(low, high).size());
        let size = sizes.fold(1, u64::saturating_mul);
        let items = match (value, dimensions.is_empty()) {
            (Argument::Array(items), false) if items.len() as u64 == size => items.clone(),
            (Argument::Array(_), _) | (_, false) => {
                refuse!(name, "the output annotation of `{name}` does not fit its shape")
            }
            (_, true) => Items::from_iter([value.clone()]),
        };
        for item in items.iter() {
            match item {
                Argument::Set(set) => _ = checked_size(name, set)?,
                Argument::Float(value) if !value.is_finite() => {
                    refuse!(name, "the output `{name}` is not finite")
                }
                _ => {}
            }
        }
        self.program.outputs.push(Output { name: name.into(), kind, dimensions, items });
        Ok(())
    }
}

/// An array's items, or a single value as the only item.
fn items(argument: &Argument) -> &[Argument] {
    match argument {
        Argument::Array(items) => items,
        _ => std::slice::from_ref(argument),
    }
}

fn array_length(array: Pair<'_>) -> Result<'_, usize> {
    let indices = required(&mut array.into_inner());
    let text = indices.as_str();
    let from_one = |set: &IntSet| matches!(set.ranges(), [] | [(1, _)]);
    let Some(indices) = literal::set(indices)?.filter(from_one) else {
        refuse!(text, "a FlatZinc array is indexed from 1 upwards, not by `{text:.40}`");
    };
    let length = usize::try_from(indices.size()).unwrap_or(usize::MAX);
    check_length(text, length)?;
    Ok(length)
}

fn element_type(base: Pair<'_>, set_of: bool) -> Result<'_, Element> {
    let kind = if set_of { Type::Set } else { Type::Int };
    let float = |ends| if set_of { Element::FloatSet } else { Element::Float(ends) };
    Ok(match base.as_rule() {
        Rule::bool_type if set_of => refuse!(base.as_str(), "a set cannot hold `bool`"),
        Rule::bool_type => Element::Discrete(Type::Bool, IntSet::range(0, 1)),
        Rule::int_type => Element::Discrete(kind, IntSet::unbounded()),
        Rule::float_type => float(None),
        _ => match literal::set(base.clone())? {
            Some(domain) => Element::Discrete(kind, domain),
            None => float(Some(literal::float_ends(base)?)),
        },
    })
}

/// The size of a set whose values will be listed one by one.
fn checked_size<'a>(name: &'a str, set: &IntSet) -> Result<'a, u64> {
    match (set.bounds(), set.size()) {
        ((i64::MIN, _) | (_, i64::MAX), _) => {
            refuse!(name, "the set `{name}` needs a finite universe")
        }
        (_, size @ ..=MAX_SET_UNIVERSE) => Ok(size),
        (_, size) => {
            refuse!(
                name,
                "the set `{name}` has {size} values, past the limit of {MAX_SET_UNIVERSE}"
            )
        }
    }
}

fn check_copies<'a>(name: &'a str, ranges: usize, copies: usize) -> Result<'a, ()> {
    if ranges.saturating_mul(copies) > MAX_COPIED_RANGES {
        refuse!(name, "the domains of `{name}` are past the limit of {MAX_COPIED_RANGES} ranges");
    }
    Ok(())
}
