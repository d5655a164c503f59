//! The values that an assignment gives to a call's arguments.

use crate::flatzinc::{Argument, Assignment, Value};
use crate::int_set::IntSet;

/// A call's arguments, or the items of one of its arrays. The reader has checked their types.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    items: &'a [Argument],
    assignment: &'a Assignment,
}

impl<'a> Arguments<'a> {
    pub fn new(items: &'a [Argument], assignment: &'a Assignment) -> Self {
        Self { items, assignment }
    }

    pub fn len(self) -> usize {
        self.items.len()
    }

    pub fn int(self, position: usize) -> i128 {
        int(&self.items[position], self.assignment).into()
    }

    pub fn bool(self, position: usize) -> bool {
        self.int(position) == 1
    }

    pub fn float(self, position: usize) -> f64 {
        float(&self.items[position], self.assignment)
    }

    /// The values of the array at `position`.
    pub fn floats(self, position: usize) -> impl Iterator<Item = f64> {
        let array = self.array(position);
        (0..array.len()).map(move |index| array.float(index))
    }

    pub fn set(self, position: usize) -> &'a IntSet {
        match &self.items[position] {
            Argument::Set(set) => set,
            Argument::Variable(id) => match &self.assignment.0[id.0 as usize] {
                Value::Set(set) => set,
                _ => unreachable!("a set variable holds a set"),
            },
            _ => unreachable!("the signature asks for a set"),
        }
    }

    pub fn array(self, position: usize) -> Self {
        match &self.items[position] {
            Argument::Array(items) => Self { items, ..self },
            _ => unreachable!("the signature asks for an array"),
        }
    }

    /// The values of the array at `position`.
    pub fn ints(self, position: usize) -> impl ExactSizeIterator<Item = i128> {
        let array = self.array(position);
        (0..array.len()).map(move |index| array.int(index))
    }

    /// The item at `index` alone, counting from 0, if there is one.
    pub fn at(self, index: i128) -> Option<Self> {
        let item = self.items.get(usize::try_from(index).ok()?)?;
        Some(Self { items: std::slice::from_ref(item), ..self })
    }
}

pub fn int(argument: &Argument, assignment: &Assignment) -> i64 {
    match argument {
        Argument::Int(value) => *value,
        Argument::Variable(id) => match assignment.0[id.0 as usize] {
            Value::Int(value) => value,
            _ => unreachable!("an integer or Boolean variable holds an integer"),
        },
        _ => unreachable!("the signature asks for an integer or a Boolean"),
    }
}

pub fn float(argument: &Argument, assignment: &Assignment) -> f64 {
    match argument {
        Argument::Float(value) => *value,
        Argument::Variable(id) => match assignment.0[id.0 as usize] {
            Value::Float(value) => value.0,
            _ => unreachable!("a float variable holds a float"),
        },
        _ => unreachable!("the signature asks for a float"),
    }
}
