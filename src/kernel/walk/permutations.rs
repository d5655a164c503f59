//! Finds the circuits and permutations that moves can keep true (Björdal, Monette, Flener and
//! Pearson, Constraints 2015), and the arrays that their members index.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::expression::{Expression, NodeId};
use super::graph::{Function, Sequence, SequenceId};
use super::relations::Relation;
use crate::int_set::IntSet;
use crate::kernel::layout::Form;
use crate::model::{Constraint, Global, Model, VariableId, View};

/// Shorter ones leave too few moves to get anywhere.
pub const SHORTEST: usize = 4;

/// Variables that take each of `values` once. A member's own value is the rank among those.
#[derive(Clone, Debug)]
pub struct Permutation {
    pub form: Form,
    pub items: Vec<View>,
    pub values: Vec<i64>,
    /// The node of each item, and for each rank the one that says which item has it.
    pub members: Vec<NodeId>,
    pub holders: Vec<NodeId>,
}

/// The elements of one array whose indices are the members of one permutation, as in
/// `load[next[i]]`. Each item is selected by just one member at a time.
pub struct Family {
    pub holders: Vec<NodeId>,
    /// By stop; `None` where no element can select it.
    pub items: Vec<Option<View>>,
    /// By member: the relation, and its node.
    pub elements: Vec<Option<(usize, NodeId)>>,
    /// Whether the items follow from what the elements' results must be, not the other way round.
    pub pulls: bool,
}

#[derive(Default)]
pub struct Structure {
    pub permutations: Vec<Permutation>,
    pub families: Vec<Family>,
    /// The elements that only say that one permutation is the inverse of another.
    pub implied: Vec<usize>,
    /// The permutation and position of each member's variable.
    places: FxHashMap<VariableId, (usize, usize)>,
}

pub struct Clues<'a> {
    pub model: &'a Model,
    pub relations: &'a [Relation<'a>],
    pub is_decision: &'a [bool],
}

impl Structure {
    pub fn find(builder: &mut Builder, clues: &Clues) -> Self {
        let mut structure = Self::default();
        // A permutation's inverse follows from it, and must not become another.
        let mut is_taken = vec![false; clues.model.domains.len()];
        for (form, items) in candidates(clues) {
            let Some(mut variables) = distinct_variables(items) else { continue };
            let is_free = variables.iter().all(|variable| !is_taken[variable.index()]);
            let values = items.iter().flat_map(|&item| clues.model.domain(item).ranges().to_vec());
            let values = IntSet::from_ranges(values);
            if !is_free || variables.len() < SHORTEST || values.size() != items.len() as u64 {
                continue;
            }
            let permutation = add_sequence(builder, form, items, values.values().collect());
            let mut families = structure.add(builder, clues, permutation.clone());
            let inverse = |(place, family)| Some((place, inverse_of(&permutation, family, clues)?));
            let is_free = |inverse: &Permutation| {
                inverse.items.iter().all(|item| {
                    !is_taken[item.variable.index()] && !structure.is_member(item.variable)
                })
            };
            if let Some((place, inverse)) = families
                .iter()
                .enumerate()
                .filter_map(inverse)
                .find(|(_, inverse)| is_free(inverse))
            {
                structure.implied.extend(
                    families.remove(place).elements.iter().flatten().map(|&(relation, _)| relation),
                );
                variables.extend(inverse.items.iter().map(|item| item.variable));
                families.extend(structure.add(builder, clues, inverse));
            }
            let pulled = families
                .iter()
                .filter(|family| family.pulls)
                .flat_map(|family| family.items.iter().flatten());
            for variable in pulled.map(|item| item.variable).chain(variables) {
                is_taken[variable.index()] = variable != VariableId::ZERO;
            }
            structure.families.extend(families);
        }
        structure
    }

    /// Defines its items by its members, and returns its families.
    fn add(
        &mut self,
        builder: &mut Builder,
        clues: &Clues,
        permutation: Permutation,
    ) -> Vec<Family> {
        let Permutation { items, values, members, .. } = &permutation;
        let table: Arc<[i64]> = values.as_slice().into();
        for (position, (&item, &member)) in items.iter().zip(members).enumerate() {
            let value = match values[items.len() - 1] - values[0] < items.len() as i64 {
                true => Expression::from(member) + values[0],
                false => builder.lookup(member.into(), table.clone()),
            };
            if item.as_constant().is_some() {
                builder.require_equal(value, item);
            } else {
                builder.define_view(item, value);
                builder.check_domain(
                    item.variable.into(),
                    &clues.model.domains[item.variable.index()],
                );
                self.places.insert(item.variable, (self.permutations.len(), position));
            }
        }
        if permutation.form != Form::Positions
            && let Function::Member(sequence, _) = builder.graph[members[0]].function
        {
            builder.graph.sequences[sequence.0].allowed =
                items.iter().map(|&item| clues.model.domain(item)).collect();
        }
        self.permutations.push(permutation);
        self.find_families(builder, clues)
    }

    pub fn is_member(&self, variable: VariableId) -> bool {
        self.places.contains_key(&variable)
    }

    /// Whether the moves keep a relation true.
    pub fn implies(&self, relation: &Relation) -> bool {
        let (items, needs_cycle) = match relation {
            Relation::Other(Constraint::Global(Global::AllDifferent(global))) => {
                (&global.items, None)
            }
            Relation::Other(Constraint::Global(Global::Circuit(global))) => {
                (&global.successors, Some(global.partial))
            }
            _ => return false,
        };
        let Some(&(number, _)) = items.iter().find_map(|item| self.places.get(&item.variable))
        else {
            return false;
        };
        let permutation = &self.permutations[number];
        if let Some(partial) = needs_cycle {
            return *items == permutation.items && permutation.form == form_of_circuit(partial);
        }
        let shift = |item: &View| {
            let &(_, position) =
                self.places.get(&item.variable).filter(|place| place.0 == number)?;
            let own = permutation.items[position];
            (own.negated == item.negated).then_some(item.offset - own.offset)
        };
        let Some(common) = items.iter().find_map(shift) else { return false };
        let mut shifted: Vec<_> = items.iter().map(|&item| item + -common).collect();
        shifted.sort_unstable();
        let is_own = |item: &View| {
            shift(item) == Some(0)
                || (item.as_constant().is_some() && permutation.items.contains(item))
        };
        shifted.is_sorted_by(|one, other| one < other) && shifted.iter().all(is_own)
    }

    /// Of the latest permutation.
    fn find_families(&self, builder: &mut Builder, clues: &Clues) -> Vec<Family> {
        let number = self.permutations.len() - 1;
        let Permutation { items: members, values, holders, .. } = &self.permutations[number];
        let mut families: Vec<Family> = Vec::new();
        for (place, relation) in clues.relations.iter().enumerate() {
            let &Relation::Element { index, items, .. } = relation else { continue };
            let Some(&(_, position)) =
                self.places.get(&index.variable).filter(|each| each.0 == number)
            else {
                continue;
            };
            let domain = &clues.model.domains[index.variable.index()];
            let selected = values.iter().map(|&value| {
                let value = members[position].invert(value);
                domain.contains(value).then(|| items[index.apply(value) as usize])
            });
            let selected: Vec<_> = selected.collect();
            let joins = |family: &Family| {
                let pairs = || {
                    family.items.iter().zip(&selected).filter_map(|(&own, &other)| own.zip(other))
                };
                family.elements[position].is_none()
                    && pairs().next().is_some()
                    && pairs().all(|(own, other)| own == other)
            };
            let joined = families.iter().position(joins).unwrap_or_else(|| {
                let (items, elements) = (vec![None; values.len()], vec![None; values.len()]);
                families.push(Family { holders: holders.clone(), items, elements, pulls: false });
                families.len() - 1
            });
            let family = &mut families[joined];
            family.items.iter_mut().zip(selected).for_each(|(own, other)| *own = own.or(other));
            family.elements[position] = Some((place, NodeId::at(0)));
        }
        families.retain(|family| family.elements.iter().flatten().count() >= SHORTEST - 1);
        for family in &mut families {
            let arguments: Arc<[_]> =
                family.items.iter().map(|item| item.unwrap_or(View::ZERO).into()).collect();
            for (element, &index) in
                family.elements.iter_mut().zip(&self.permutations[number].members)
            {
                element
                    .iter_mut()
                    .for_each(|(_, node)| *node = builder.element(index, arguments.clone()));
            }
            family.pulls = self.should_pull(family, clues);
        }
        families
    }

    /// A chain of values along a route must be computed from the end at which it is anchored.
    fn should_pull(&self, family: &Family, clues: &Clues) -> bool {
        let mut variables: Vec<_> =
            family.items.iter().flatten().map(|item| item.variable).collect();
        variables.retain(|&variable| variable != VariableId::ZERO);
        variables.sort_unstable();
        let mut own: Vec<_> = family.elements.iter().flatten().map(|&(place, _)| place).collect();
        own.sort_unstable();
        let mut others = clues
            .relations
            .iter()
            .enumerate()
            .filter(|(place, _)| own.binary_search(place).is_err());
        let is_item = |result: View| variables.binary_search(&result.variable).is_ok();
        let is_defined = others.any(|(_, relation)| relation.result().is_some_and(is_item))
            || variables.iter().any(|&variable| self.is_member(variable));
        // Elements that lead to a constant and stop there have their anchor ahead of them.
        let is_anchored_ahead = family.items.iter().zip(&family.elements).any(|(item, element)| {
            item.is_some_and(|item| item.as_constant().is_some()) && element.is_none()
        });
        let decisions =
            variables.iter().filter(|variable| clues.is_decision[variable.index()]).count();
        !is_defined && !is_anchored_ahead && 2 * decisions > variables.len()
    }
}

fn add_sequence(
    builder: &mut Builder,
    form: Form,
    items: &[View],
    values: Vec<i64>,
) -> Permutation {
    let (own, stops) = (SequenceId(builder.graph.sequences.len()), items.len());
    // Positions can be rearranged from either side: by the items, or by the values.
    let holder = |stop| match form {
        Form::Positions => Function::Member(SequenceId(own.0 + 1), stop),
        _ => Function::Predecessor(own, stop),
    };
    let mut inputs = |function: &dyn Fn(usize) -> Function| -> Vec<_> {
        (0..stops).map(|each| builder.input(function(each), (0, stops as i64 - 1))).collect()
    };
    let (members, holders) = (inputs(&|position| Function::Member(own, position)), inputs(&holder));
    let sequences = &mut builder.graph.sequences;
    sequences.push(Sequence::new(form, members.clone(), holders.clone(), 0, stops));
    if form == Form::Positions {
        sequences.push(Sequence::new(form, holders.clone(), members.clone(), 0, stops));
    }
    Permutation { form, items: items.to_vec(), values, members, holders }
}

/// The family's items as a permutation, if its elements say `item[member] = position + shift`.
fn inverse_of(permutation: &Permutation, family: &Family, clues: &Clues) -> Option<Permutation> {
    let mut shifts = (0..).zip(&family.elements).filter_map(|(position, element)| {
        let result = clues.relations[element.as_ref()?.0].result();
        Some(result.and_then(View::as_constant).map(|value| value - position))
    });
    let shift = shifts.next()?.filter(|&first| shifts.all(|other| other == Some(first)))?;
    let mut items: Vec<_> =
        family.items.iter().map(|item| item.map(|item| item + -shift)).collect();
    // Only a fixed member may lack its element.
    for (position, &member) in permutation
        .items
        .iter()
        .enumerate()
        .filter(|(position, _)| family.elements[*position].is_none())
    {
        let rank = permutation.values.binary_search(&member.as_constant()?).ok()?;
        items[rank].get_or_insert(View::constant(position as i64));
    }
    let items: Vec<_> = items.into_iter().collect::<Option<_>>()?;
    distinct_variables(&items)?;
    let (members, holders) = (permutation.holders.clone(), permutation.members.clone());
    Some(Permutation {
        form: permutation.form,
        values: (0..items.len() as i64).collect(),
        items,
        members,
        holders,
    })
}

/// `None` if one repeats.
fn distinct_variables(items: &[View]) -> Option<Vec<VariableId>> {
    let mut variables: Vec<_> =
        items.iter().map(|item| item.variable).filter(|&each| each != VariableId::ZERO).collect();
    variables.sort_unstable();
    variables.is_sorted_by(|one, other| one < other).then_some(variables)
}

fn form_of_circuit(partial: bool) -> Form {
    if partial { Form::OptionalSuccessors } else { Form::Successors }
}

/// Circuits first, and then those that most depends on.
fn candidates<'a>(clues: &Clues<'a>) -> Vec<(Form, &'a [View])> {
    let mut uses = vec![0; clues.model.domains.len()];
    clues
        .relations
        .iter()
        .flat_map(Relation::variables)
        .for_each(|variable| uses[variable.index()] += 1);
    let decisions = |items: &[View]| {
        items.iter().filter(|item| clues.is_decision[item.variable.index()]).count()
    };
    let mut candidates: Vec<(Form, &[View])> = Vec::new();
    for global in clues.model.constraints.globals() {
        match global {
            Global::Circuit(global) => {
                candidates.push((form_of_circuit(global.partial), &global.successors))
            }
            Global::AllDifferent(global) if global.except.is_empty() => {
                candidates.push((Form::Positions, &global.items))
            }
            Global::Inverse(global) => candidates.extend(
                [&global.forward, &global.backward].map(|side| (Form::Positions, &side[..])),
            ),
            _ => {}
        }
    }
    candidates
        .retain(|&(form, items)| form != Form::Positions || 2 * decisions(items) > items.len());
    candidates.sort_by_cached_key(|&(form, items)| {
        (
            form == Form::Positions,
            Reverse(items.iter().map(|item| uses[item.variable.index()]).sum::<usize>()),
        )
    });
    candidates
}
