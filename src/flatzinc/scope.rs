//! The names declared so far, and the value of an expression that uses them.

use std::sync::Arc;

use super::fault::{Result, first_word, refuse};
use super::limits::MAX_ARRAY_LENGTH;
use super::literal::{self, Number};
use super::signature::Parameter;
use super::symbols::Symbols;
use super::syntax::{Pair, Rule, plain_items, required};
use super::{Annotation, Argument, Items, Type};

/// An argument with what type checking needs to know about it, or about an array's items.
#[derive(Clone, Debug)]
pub struct Typed {
    pub argument: Argument,
    /// `None` for `[]`, which is an array of any type.
    pub kind: Option<Type>,
    pub constant: bool,
}

impl Typed {
    /// A value of type `kind` that is not an array.
    pub fn scalar(argument: Argument, kind: Type) -> Self {
        let constant = !matches!(argument, Argument::Variable(_));
        Self { argument, kind: Some(kind), constant }
    }

    /// A set of floats is held as the array of its ranges' ends.
    pub fn float_set(ends: Vec<f64>) -> Self {
        let argument = Argument::Array(ends.into_iter().map(Argument::Float).collect());
        Self { argument, kind: Some(Type::Float), constant: true }
    }

    pub fn is_array(&self) -> bool {
        matches!(self.argument, Argument::Array(_))
    }

    pub fn fits(&self, parameter: Parameter) -> bool {
        self.is_array() == parameter.array
            && self.kind.is_none_or(|kind| kind == parameter.kind)
            && (self.constant || !parameter.constant)
    }
}

pub struct Scope<'a> {
    symbols: Symbols<'a, Typed>,
}

impl<'a> Scope<'a> {
    pub fn for_text(text: &str) -> Self {
        Self { symbols: Symbols::for_text(text) }
    }

    pub fn declare(&mut self, name: &'a str, value: Typed) -> Result<'a, ()> {
        if is_literal(name) {
            refuse!(name, "`{name}` is a reserved word");
        }
        if !self.symbols.insert(name, value) {
            refuse!(name, "`{name}` is declared twice");
        }
        Ok(())
    }

    pub fn value(&self, expression: Pair<'a>) -> Result<'a, Typed> {
        let text = expression.as_str();
        match expression.as_rule() {
            Rule::plain_list => {
                let length = memchr::memchr_iter(b',', text.as_bytes()).count() + 1;
                check_length(text, length)?;
                array(length, plain_items(text).map(|item| Ok((item, self.atom(item)?))))
            }
            Rule::list => {
                let items = expression.into_inner();
                check_length(text, items.len())?;
                array(items.len(), items.map(|item| Ok((item.as_str(), self.item(item)?))))
            }
            _ => self.item(expression),
        }
    }

    /// Any expression but an array literal.
    fn item(&self, expression: Pair<'a>) -> Result<'a, Typed> {
        let text = expression.as_str();
        match expression.as_rule() {
            Rule::atom => self.atom(text),
            Rule::set => Ok(match literal::set(expression.clone())? {
                Some(set) => Typed::scalar(Argument::Set(Arc::new(set)), Type::Set),
                None => Typed::float_set(literal::float_ends(expression)?),
            }),
            Rule::access => {
                let mut parts = expression.into_inner();
                self.access(required(&mut parts).as_str(), required(&mut parts).as_str())
            }
            Rule::list | Rule::plain_list => refuse!(text, "arrays cannot be nested"),
            _ => refuse!(text, "expected a value or a name, not `{}`", first_word(text)),
        }
    }

    fn atom(&self, text: &'a str) -> Result<'a, Typed> {
        if !is_literal(text) {
            let Some(value) = self.symbols.get(text) else {
                refuse!(text, "`{text}` is not declared");
            };
            return Ok(value.clone());
        }
        Ok(match text {
            "false" | "true" => Typed::scalar(Argument::Int((text == "true").into()), Type::Bool),
            _ => match literal::number(text)? {
                Number::Int(value) => Typed::scalar(Argument::Int(value), Type::Int),
                Number::Float(value) => Typed::scalar(Argument::Float(value), Type::Float),
            },
        })
    }

    /// `name[index]`.
    fn access(&self, name: &'a str, index: &'a str) -> Result<'a, Typed> {
        let Typed { argument: Argument::Array(items), kind, .. } = self.atom(name)? else {
            refuse!(name, "`{name}` is not an array");
        };
        let Typed { argument: Argument::Int(number), kind: Some(Type::Int), .. } =
            self.atom(index)?
        else {
            refuse!(index, "the index `{index}` is not a constant integer");
        };
        let position = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
        match position.and_then(|position| items.get(position)).zip(kind) {
            Some((item, kind)) => Ok(Typed::scalar(item.clone(), kind)),
            None => refuse!(index, "`{name}` has {} items, so no item {number}", items.len()),
        }
    }

    /// An annotation or a part of one, whose nesting has been checked.
    pub fn annotation(&self, expression: Pair<'a>) -> Result<'a, Annotation> {
        let all = |parent: Pair<'a>| -> Result<'a, Vec<_>> {
            parent.into_inner().map(|part| self.annotation(part)).collect()
        };
        let text = expression.as_str();
        Ok(match expression.as_rule() {
            Rule::call => {
                let mut parts = expression.into_inner();
                let name = required(&mut parts).as_str();
                Annotation::Call(name.into(), parts.next().map_or(Ok(Vec::new()), all)?)
            }
            Rule::atom => self.annotation_atom(text)?,
            Rule::plain_list => {
                let items = plain_items(text).map(|item| self.annotation_atom(item));
                annotation_list(items.collect::<Result<_>>()?)
            }
            Rule::list => annotation_list(all(expression)?),
            Rule::string => Annotation::Text,
            _ => self.item(expression)?.into(),
        })
    }

    fn annotation_atom(&self, text: &'a str) -> Result<'a, Annotation> {
        if is_literal(text) || self.symbols.get(text).is_some() {
            self.atom(text).map(Annotation::from)
        } else {
            Ok(Annotation::Call(text.into(), Vec::new()))
        }
    }
}

impl From<Typed> for Annotation {
    fn from(typed: Typed) -> Self {
        Self::Value(typed.argument)
    }
}

fn is_literal(atom: &str) -> bool {
    matches!(atom.as_bytes(), [b'-' | b'0'..=b'9', ..] | b"true" | b"false" | b"infinity")
}

pub fn check_length(at: &str, length: usize) -> Result<'_, ()> {
    if length > MAX_ARRAY_LENGTH {
        refuse!(at, "an array of {length} items is past the limit of {MAX_ARRAY_LENGTH}");
    }
    Ok(())
}

/// Gathers the items of an array literal, each given with its text.
fn array<'a>(
    length: usize,
    mut items: impl Iterator<Item = Result<'a, (&'a str, Typed)>>,
) -> Result<'a, Typed> {
    let (mut kind, mut constant) = (None, true);
    let mut next = || {
        let (text, item) = items.next().expect("the items were counted")?;
        if item.is_array() {
            refuse!(text, "`{text}` is an array, and arrays cannot be nested");
        }
        if kind.is_some() && kind != item.kind {
            refuse!(text, "`{text:.40}` differs in type from the items before it");
        }
        kind = item.kind;
        constant &= item.constant;
        Ok(item.argument)
    };
    // The array has to be filled to its end, even after a fault.
    let mut fault = None;
    let arguments = Items::exactly((0..length).map(|_| {
        match fault.is_none().then(&mut next) {
            Some(Ok(argument)) => return argument,
            Some(Err(first)) => fault = Some(first),
            None => {}
        }
        Argument::Int(0)
    }));
    let typed = Typed { argument: Argument::Array(arguments), kind, constant };
    fault.map_or(Ok(typed), Err)
}

fn annotation_list(items: Vec<Annotation>) -> Annotation {
    let values = items.iter().map(|item| match item {
        Annotation::Value(Argument::Array(_)) => None,
        Annotation::Value(value) => Some(value.clone()),
        _ => None,
    });
    match values.collect() {
        Some(values) => Annotation::Value(Argument::Array(values)),
        None => Annotation::List(items),
    }
}
