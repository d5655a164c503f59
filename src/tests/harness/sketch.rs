//! A model being written, with a planted value for each variable.

use std::sync::Arc;

use fastrand::Rng;

use super::palette::Palette;
use super::{list, pick};
use crate::flatzinc::signature::{Parameter, Signature};
use crate::flatzinc::{Argument, Type};
use crate::int_set::IntSet;

/// The chance that a value is written as a constant where a variable could stand.
const CONSTANT_CHANCE: f64 = 0.1;
/// The chance that a call may name a variable that it has already named.
const REPEAT_CHANCE: f64 = 0.25;
/// The bits of search space that a variable needs to be of interest.
const LEAST_BITS: f64 = 1.6;

pub struct Variable {
    pub name: String,
    pub kind: Type,
    pub domain: IntSet,
    pub planted: Argument,
}

pub struct Sketch {
    pub random: Rng,
    palette: Palette,
    /// The logarithm of the factor by which the number of assignments may still grow.
    pub bits_left: f64,
    pub variables: Vec<Variable>,
    /// No variable is added to this many.
    pub most_variables: usize,
    pub shortest_array: usize,
    arrays: Vec<String>,
    pub constraints: Vec<String>,
}

/// What is known while the arguments of one call are written.
struct Progress {
    /// Values still to come that a variable could stand for.
    slots_left: usize,
    named: Vec<usize>,
}

impl Sketch {
    pub fn new(random: Rng, palette: Palette, bits_left: f64) -> Self {
        let (variables, arrays, constraints) = Default::default();
        Self {
            random,
            palette,
            bits_left,
            variables,
            most_variables: usize::MAX,
            shortest_array: 0,
            arrays,
            constraints,
        }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.random.f64() < probability
    }

    pub fn has_small_values(&self) -> bool {
        !matches!(self.palette, Palette::Sparse | Palette::Huge)
    }

    /// A constant, often the planted value of a variable, so that constraints come to share them.
    pub fn constant(&mut self, kind: Type) -> Argument {
        let candidates: Vec<_> = self.variables.iter().filter(|known| known.kind == kind).collect();
        let planted = self.random.choice(candidates).map(|variable| variable.planted.clone());
        match (planted.filter(|_| self.chance(0.9)), kind) {
            (Some(planted), _) => planted,
            (None, _) => self.fresh_constant(kind),
        }
    }

    pub fn fresh_constant(&mut self, kind: Type) -> Argument {
        match kind {
            Type::Float => unreachable!("a sketch is discrete"),
            Type::Bool => Argument::Int(self.random.bool().into()),
            Type::Int => Argument::Int(self.palette.value(&mut self.random)),
            Type::Set => {
                let size = self.random.usize(..=3);
                Argument::Set(Arc::new(self.palette_values(size)))
            }
        }
    }

    fn palette_values(&mut self, draws: usize) -> IntSet {
        (0..draws).map(|_| self.palette.value(&mut self.random)).collect()
    }

    /// An integer or Boolean [`Self::constant`].
    pub fn value(&mut self, kind: Type) -> i64 {
        let Argument::Int(value) = self.constant(kind) else { unreachable!("sets have `set`") };
        value
    }

    pub fn values(&mut self, kind: Type, length: usize) -> Vec<i64> {
        (0..length).map(|_| self.value(kind)).collect()
    }

    pub fn set(&mut self) -> IntSet {
        let Argument::Set(set) = self.constant(Type::Set) else {
            unreachable!("a set was asked for")
        };
        Arc::unwrap_or_clone(set)
    }

    /// Adds a call that has the arguments of `witness` under the planted values.
    pub fn constrain(&mut self, signature: &Signature, witness: &[Argument]) {
        let pairs = || signature.parameters.iter().zip(witness);
        let slots = pairs().filter(|(parameter, _)| !parameter.constant);
        let slots_left = slots.map(|(_, argument)| items(argument).len()).sum();
        let mut progress = Progress { slots_left, named: Vec::new() };
        let arguments =
            list(pairs().map(|(&parameter, value)| self.argument(parameter, value, &mut progress)));
        let strength = pick(&mut self.random, &["", "", "", " :: domain", " :: bounds"]);
        self.constraints.push(format!("constraint {}({arguments}){strength};", signature.name));
    }

    fn argument(
        &mut self,
        parameter: Parameter,
        value: &Argument,
        progress: &mut Progress,
    ) -> String {
        let peers = items(value);
        let texts = list(peers.iter().map(|item| match parameter.constant {
            true => literal(parameter.kind, item),
            false => self.stand_in(parameter.kind, item, peers, progress),
        }));
        if !parameter.array {
            return texts;
        }
        if self.chance(0.75) {
            return format!("[{texts}]");
        }
        let name = format!("a{}", self.arrays.len());
        let (length, element) = (peers.len(), Parameter { array: false, ..parameter });
        self.arrays.push(format!("array [1..{length}] of {element}: {name} = [{texts}];"));
        name
    }

    /// An old variable, a new one or a literal, whose planted value is `value`.
    fn stand_in(
        &mut self,
        kind: Type,
        value: &Argument,
        peers: &[Argument],
        progress: &mut Progress,
    ) -> String {
        let share = self.bits_left / progress.slots_left as f64;
        progress.slots_left -= 1;
        let text = literal(kind, value);
        if self.chance(CONSTANT_CHANCE) {
            return text;
        }
        let may_repeat = self.chance(REPEAT_CHANCE);
        let matches = (0..self.variables.len()).filter(|index| {
            let variable = &self.variables[*index];
            variable.kind == kind
                && literal(kind, &variable.planted) == text
                && (may_repeat || !progress.named.contains(index))
        });
        let old = self.random.choice(matches.collect::<Vec<_>>());
        let index = old.or_else(|| {
            // When there is too little room for all, a few get enough and the rest stay constant.
            let affordable = self.chance(share / LEAST_BITS);
            affordable.then(|| self.declare(kind, value, peers, share.max(LEAST_BITS)))?
        });
        progress.named.extend(index);
        index.map_or(text, |index| self.variables[index].name.clone())
    }

    /// Adds a variable with about `bits` of choice, if there is room for it.
    pub fn declare(
        &mut self,
        kind: Type,
        planted: &Argument,
        peers: &[Argument],
        bits: f64,
    ) -> Option<usize> {
        let domain = match (kind, planted) {
            (Type::Int, &Argument::Int(value)) => self.domain(value, peers, bits),
            (Type::Set, Argument::Set(set)) => {
                let extra = (bits as usize).min(5).saturating_sub(set.size() as usize);
                set.union(&self.palette_values(extra))
            }
            _ => IntSet::range(0, 1),
        };
        let size = domain.size() as f64;
        let cost = if kind == Type::Set { size } else { size.log2() };
        let index = self.variables.len();
        (cost <= self.bits_left && index < self.most_variables).then(|| {
            self.bits_left -= cost;
            let (name, planted) = (format!("x{index}"), planted.clone());
            self.variables.push(Variable { name, kind, domain, planted });
            index
        })
    }

    fn domain(&mut self, value: i64, peers: &[Argument], bits: f64) -> IntSet {
        let most = (bits.exp2() as i64).min(9);
        let size = if self.palette == Palette::WordEdges && bits > 2.0 && self.chance(0.3) {
            self.random.i64(31..=66)
        } else if self.chance(0.04) {
            1
        } else {
            self.random.i64((most / 2).max(2)..=most)
        };
        let low = value - self.random.i64(0..size);
        let others: IntSet = match self.random.u8(..5) {
            0 | 1 => IntSet::range(low, low + size - 1),
            2 => (low - 1..=low + size).filter(|_| self.chance(0.6)).collect(),
            3 if peers.len() > 1 => {
                let drawn = self.random.choose_multiple(peers, size as usize).into_iter();
                drawn
                    .filter_map(
                        |peer| if let Argument::Int(peer) = peer { Some(*peer) } else { None },
                    )
                    .collect()
            }
            _ => self.palette_values(size as usize),
        };
        others.union(&IntSet::range(value, value))
    }

    pub fn finish(mut self, solve_item: &str) -> String {
        let hidden_share = pick(&mut self.random, &[0.0, 0.0, 0.3, 0.6]);
        let declarations = self.variables.iter().map(|Variable { name, kind, domain, .. }| {
            let domain = match kind {
                Type::Float => unreachable!("a sketch is discrete"),
                Type::Bool => "bool".to_owned(),
                Type::Int => set_literal(domain),
                Type::Set => format!("set of {}", set_literal(domain)),
            };
            let annotation = match self.random.f64() < hidden_share {
                true => pick(&mut self.random, &["", " :: var_is_introduced"]),
                false => " :: output_var",
            };
            format!("var {domain}: {name}{annotation};")
        });
        let items = declarations.chain(self.arrays).chain(self.constraints);
        items.map(|item| item + "\n").collect::<String>() + solve_item + "\n"
    }
}

pub fn items(argument: &Argument) -> &[Argument] {
    match argument {
        Argument::Array(items) => items,
        _ => std::slice::from_ref(argument),
    }
}

pub fn literal(kind: Type, constant: &Argument) -> String {
    match (kind, constant) {
        (Type::Bool, Argument::Int(value)) => (*value == 1).to_string(),
        (_, Argument::Int(value)) => value.to_string(),
        (_, Argument::Set(set)) => set_literal(set),
        _ => unreachable!("a witness holds only constants"),
    }
}

fn set_literal(set: &IntSet) -> String {
    match set.ranges() {
        [(low, high)] => format!("{low}..{high}"),
        _ => format!("{{{}}}", list(set.values())),
    }
}
