//! Linear expressions over the nodes of a graph.

use std::iter::Sum;
use std::ops::{Add, Mul, Neg, Sub};

use smallvec::{SmallVec, smallvec};

use crate::model::{VariableId, View};

/// A node's position in its graph. The model's variables come first, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<VariableId> for NodeId {
    fn from(variable: VariableId) -> Self {
        Self::at(variable.index())
    }
}

/// A multiple of a node's value or, with `equals`, of whether it has that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Summand {
    pub node: NodeId,
    pub equals: Option<i64>,
    pub coefficient: i64,
}

/// Its arithmetic saturates, and an image refuses numbers anywhere near that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression {
    pub summands: SmallVec<[Summand; 1]>,
    pub constant: i64,
}

impl Expression {
    pub fn indicator(node: NodeId, value: i64) -> Self {
        let summand = Summand { node, equals: Some(value), coefficient: 1 };
        Self { summands: smallvec![summand], constant: 0 }
    }

    /// Sorted, with like summands merged.
    pub fn tidied(mut self) -> Self {
        self.summands.sort_unstable();
        self.summands.dedup_by(|later, earlier| {
            let is_alike = (later.node, later.equals) == (earlier.node, earlier.equals);
            if is_alike {
                earlier.coefficient = earlier.coefficient.saturating_add(later.coefficient);
            }
            is_alike
        });
        self.summands.retain(|summand| summand.coefficient != 0);
        self
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.summands.is_empty().then_some(self.constant)
    }

    /// The node and the sign, if it is `±node + constant`.
    pub fn as_view(&self) -> Option<(NodeId, i64)> {
        match self.summands[..] {
            [Summand { node, equals: None, coefficient: sign @ (1 | -1) }] => Some((node, sign)),
            _ => None,
        }
    }

    /// Whether it may be an argument of a node: a constant plus at most one multiple of a value.
    pub fn is_simple(&self) -> bool {
        matches!(self.summands[..], [] | [Summand { equals: None, .. }])
    }

    /// The coefficient of a node's value, and all the rest.
    pub fn split(&self, node: NodeId) -> (i64, Self) {
        let (own, others): (SmallVec<[Summand; 1]>, _) = self
            .summands
            .iter()
            .copied()
            .partition(|each| each.node == node && each.equals.is_none());
        let coefficient = own.iter().map(|summand| summand.coefficient).sum();
        (coefficient, Self { summands: others, constant: self.constant })
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.summands.iter().map(|summand| summand.node)
    }

    pub fn value_in(&self, values: &[i64]) -> i64 {
        let term = |summand: &Summand| {
            let value = values[summand.node.index()];
            summand.coefficient * summand.equals.map_or(value, |wanted| (value == wanted).into())
        };
        self.constant + self.summands.iter().map(term).sum::<i64>()
    }
}

impl From<i64> for Expression {
    fn from(constant: i64) -> Self {
        Self { summands: SmallVec::new(), constant }
    }
}

impl From<Summand> for Expression {
    fn from(summand: Summand) -> Self {
        Self { summands: smallvec![summand], constant: 0 }
    }
}

impl From<NodeId> for Expression {
    fn from(node: NodeId) -> Self {
        Summand { node, equals: None, coefficient: 1 }.into()
    }
}

impl From<View> for Expression {
    fn from(view: View) -> Self {
        view.as_constant().map_or_else(
            || {
                Self::from(NodeId::from(view.variable)) * if view.negated { -1 } else { 1 }
                    + view.offset
            },
            Self::from,
        )
    }
}

impl<T: Into<Self>> Add<T> for Expression {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.summands.extend(other.summands);
        self.constant = self.constant.saturating_add(other.constant);
        self
    }
}

impl<T: Into<Self>> Sub<T> for Expression {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl Mul<i64> for Expression {
    type Output = Self;

    fn mul(mut self, factor: i64) -> Self {
        for summand in &mut self.summands {
            summand.coefficient = summand.coefficient.saturating_mul(factor);
        }
        self.constant = self.constant.saturating_mul(factor);
        self
    }
}

impl Neg for Expression {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl Sum for Expression {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
