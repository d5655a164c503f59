//! A model as the local search sees it, and the way between its states and the model's solutions.

use anyhow::Result;
use bytemuck::cast_slice;

use super::arcs::{Survey, first_tour};
use super::builder::{Builder, bounded};
use super::definitions::define_all;
use super::expression::{Expression, NodeId};
use super::graph::{BELOW_ALL, Function, Graph};
use super::inlining::inline;
use super::permutations::{Clues, Permutation, Structure};
use super::{relations, words};
use crate::kernel::layout::{Form, WalkHeader, words_in};
use crate::model::Model;

#[derive(Debug)]
pub struct WalkImage {
    pub words: Vec<i64>,
    /// Whether the objective is the worst of several parts, and so gives most moves no direction.
    pub has_bottleneck: bool,
    graph: Graph,
    /// The nodes of the image, in its order; and then all nodes, each after those that it reads.
    needed: Vec<NodeId>,
    order: Vec<NodeId>,
    permutations: Vec<Permutation>,
    variables: usize,
}

impl WalkImage {
    /// Fails if the model or its numbers are too large.
    pub fn build(model: &Model) -> Result<Self> {
        let mut builder = Builder::default();
        let mut size = model.domains.len();
        model.constraints.iter().for_each(|constraint| constraint.for_each_view(|_| size += 1));
        builder.ensure_room(size)?;
        let mut is_decision = vec![false; model.domains.len()];
        let searched = model.search.phases.iter().flat_map(|phase| &phase.items);
        model
            .decisions
            .iter()
            .chain(searched)
            .for_each(|view| is_decision[view.variable.index()] = true);
        for domain in &model.domains {
            builder.input(Function::Input(None), domain.bounds());
        }
        let relations = relations::of(model, &is_decision);
        let clues = Clues { model, relations: &relations, is_decision: &is_decision };
        let structure = Structure::find(&mut builder, &clues);
        define_all(&mut builder, &clues, &structure)?;
        builder.graph.objective = model.objective.map(|objective| builder.sum(objective.into()));
        inline(&mut builder.graph);
        builder.define_extremes(&structure.families, &is_decision);

        let survey = Survey::new(&builder.graph);
        builder.add_loose_sequences(model, &survey);
        survey.price(&mut builder.graph);
        let goal = builder.graph.objective.map(|objective| builder.add_target(objective));
        let graph = builder.graph;
        let needed = graph.needed();
        Ok(Self {
            words: words::write(&graph, &needed, goal.map(|(target, _)| target))?,
            has_bottleneck: goal.is_some_and(|(_, parts)| parts > 1),
            order: graph.ordered(needed.iter().copied().chain(graph.ids())),
            permutations: structure.permutations,
            variables: model.domains.len(),
            needed,
            graph,
        })
    }

    pub fn header(&self) -> WalkHeader {
        cast_slice(&self.words[..words_in::<WalkHeader>()])[0]
    }

    /// For the log.
    pub fn describe(&self) -> String {
        let count = |test: fn(&Function) -> bool| {
            self.needed.iter().filter(|&&id| test(&self.graph[id].function)).count()
        };
        let routes = self.graph.sequences.iter().map(|sequence| {
            let costs = if sequence.costs.is_empty() {
                "no".into()
            } else {
                format!("{:?}", sequence.fidelity)
            };
            format!("; {} as {:?} with {costs} costs", sequence.members.len(), sequence.form)
        });
        let inputs = count(|function| matches!(function, Function::Input(_)));
        format!("{} nodes, {inputs} free inputs{}", self.needed.len(), routes.collect::<String>())
    }

    pub fn has_routes(&self) -> bool {
        self.graph.sequences.iter().any(|sequence| !sequence.costs.is_empty())
    }

    /// The state with a solution's inputs or, without one, with plain values and short tours.
    /// `None` if its nodes never come to rest.
    pub fn state(&self, solution: Option<&[i64]>) -> Option<Vec<i64>> {
        let graph = &self.graph;
        let plain = graph.nodes.iter().map(|node| match &node.function {
            Function::Input(Some(values)) => values[0],
            Function::Input(None) => 0.clamp(node.low, node.high),
            _ => node.low,
        });
        let mut values: Vec<_> = plain.collect();
        for (id, &value) in graph.ids().zip(solution.unwrap_or_default()) {
            values[id.index()] = value.clamp(graph[id].low, graph[id].high);
        }
        // Of a permutation and its inverse, the first has the last word.
        for Permutation { items, values: ranked, members, .. } in self.permutations.iter().rev() {
            let Function::Member(sequence, _) = graph[members[0]].function else { continue };
            let sequence = &graph.sequences[sequence.0];
            let stops = match solution {
                Some(solution) => items
                    .iter()
                    .map(|item| ranked.partition_point(|&each| each < item.value_in(solution)))
                    .collect(),
                None if sequence.form == Form::Positions => first_tour(sequence),
                None => successors(&first_tour(sequence), sequence.stops),
            };
            for (position, stop) in stops.into_iter().enumerate() {
                values[sequence.members[position].index()] = stop as i64;
                values[sequence.inverse[stop].index()] = position as i64;
            }
        }
        let sum = |&id: &NodeId, values: &[i64]| match graph[id].function.is_input() {
            true => values[id.index()],
            false => graph[id].sum_in(values),
        };
        graph
            .settle(&self.needed, &mut values)
            .then(|| self.needed.iter().map(|id| sum(id, &values)).collect())
    }

    /// The value of each of the model's variables in a state.
    pub fn values(&self, state: &[i64]) -> Vec<i64> {
        let mut values: Vec<_> = self.graph.nodes.iter().map(|node| node.low).collect();
        for (&id, &sum) in self.needed.iter().zip(state) {
            values[id.index()] = self.graph[id].value_for(sum);
        }
        let is_fresh = |(&id, &sum): (&NodeId, &i64)| {
            self.graph[id].function.is_input() || self.graph[id].sum_in(&values) == sum
        };
        debug_assert!(self.needed.iter().zip(state).all(is_fresh), "the kernel missed a change");
        self.graph.settle(&self.order[self.needed.len()..], &mut values);
        values.truncate(self.variables);
        values
    }
}

fn successors(tour: &[usize], stops: usize) -> Vec<usize> {
    let mut successors: Vec<_> = (0..stops).collect();
    tour.iter().zip(tour.iter().cycle().skip(1)).for_each(|(&from, &to)| successors[from] = to);
    successors
}

impl Builder {
    /// Adds the input that the objective must reach. Where that is the least of several parts, each
    /// is violated for itself. Also returns their number.
    fn add_target(&mut self, objective: NodeId) -> (NodeId, usize) {
        let (mut parts, mut pending) = (Vec::new(), vec![Expression::from(objective)]);
        let mut is_open = vec![false; self.graph.nodes.len()];
        while let Some(part) = pending.pop() {
            let inner =
                part.as_view().filter(|(id, _)| !std::mem::replace(&mut is_open[id.index()], true));
            match inner.map(|(id, sign)| (&self.graph[id], sign)) {
                Some((node, sign))
                    if matches!((&node.function, sign), (Function::Maximum, -1))
                        || node.as_sum().is_some_and(|sum| sum.as_view().is_some()) =>
                {
                    pending.extend(
                        node.inputs.iter().map(|input| input.clone() * sign + part.constant),
                    );
                }
                _ => parts.extend(part.as_constant().is_none().then_some(part)),
            }
        }
        let (low, high) = bounded(self.graph[objective].bounds());
        let target = self.input(Function::Target, (low, high + 1));
        let count = parts.len();
        for part in parts {
            self.require(-part + target, BELOW_ALL, 0);
        }
        (target, count)
    }
}
