//! Orders of branching: the annotation's, completed so that it covers every variable.

use rustc_hash::FxHashSet;

use super::builder::Builder;
use crate::kernel::layout::{
    self, COURSE_COUNT, Course, Leeway, ValueSelection, VariableSelection,
};
use crate::model::{Model, ValueOrder, VariableId, VariableOrder, View};

/// A leftover variable with a wider domain is halved, not counted through.
const COUNTED_WIDTH: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Planning {
    /// Whether solutions are listed or counted, each assignment of the outputs once.
    pub outputs_first: bool,
    /// Whether some search will depart from the annotation, and needs the other plans.
    pub departs: bool,
    pub variable_order: Option<VariableOrder>,
    pub value_order: Option<ValueOrder>,
}

struct Stage {
    items: Vec<View>,
    variable_selection: VariableSelection,
    value_selection: ValueSelection,
    leeway: Leeway,
}

fn variable_selection_for(order: VariableOrder) -> VariableSelection {
    match order {
        VariableOrder::InputOrder => VariableSelection::First,
        VariableOrder::FirstFail => VariableSelection::FewestValues,
        VariableOrder::AntiFirstFail => VariableSelection::MostValues,
        VariableOrder::Smallest => VariableSelection::Smallest,
        VariableOrder::Largest => VariableSelection::Largest,
        VariableOrder::Occurrence => VariableSelection::HighestDegree,
        VariableOrder::MostConstrained => VariableSelection::MostConstrained,
        VariableOrder::MaxRegret => VariableSelection::WidestRegret,
        VariableOrder::DomWDeg => VariableSelection::WeightedDegree,
        VariableOrder::Random => VariableSelection::Random,
    }
}

fn value_selection_for(order: ValueOrder) -> ValueSelection {
    match order {
        ValueOrder::IndomainMin => ValueSelection::Min,
        ValueOrder::IndomainMax => ValueSelection::Max,
        ValueOrder::IndomainMedian => ValueSelection::Median,
        ValueOrder::IndomainMiddle => ValueSelection::Middle,
        ValueOrder::IndomainRandom => ValueSelection::Random,
        ValueOrder::IndomainSplit => ValueSelection::LowerHalf,
        ValueOrder::IndomainReverseSplit => ValueSelection::UpperHalf,
        ValueOrder::IndomainSplitRandom => ValueSelection::RandomHalf,
        ValueOrder::IndomainInterval => ValueSelection::Interval,
        ValueOrder::OutdomainMin => ValueSelection::NotMin,
        ValueOrder::OutdomainMax => ValueSelection::NotMax,
        ValueOrder::OutdomainMedian => ValueSelection::NotMedian,
        ValueOrder::OutdomainRandom => ValueSelection::NotRandom,
    }
}

fn annotated_stages(model: &Model, planning: Planning) -> impl Iterator<Item = Stage> {
    model.search.phases.iter().map(move |phase| Stage {
        items: phase.items.clone(),
        variable_selection: variable_selection_for(
            planning.variable_order.unwrap_or(phase.variable_order),
        ),
        value_selection: value_selection_for(planning.value_order.unwrap_or(phase.value_order)),
        leeway: Leeway::Both,
    })
}

/// The modeller's decisions, the objective from its best end, and then whatever is left.
fn leftover_stages(model: &Model, planning: Planning) -> Vec<Stage> {
    let is_annotated = !model.search.phases.is_empty();
    let is_narrow = |view: &View| {
        let (low, high) = model.bounds(*view);
        high.abs_diff(low) < COUNTED_WIDTH
    };
    let objective = model.objective.map(|objective| objective.variable);
    let decisions = model.decisions.iter().copied().filter(|view| Some(view.variable) != objective);
    // Weights differ between teams, and the leftmost solution must not depend on them.
    let default_selection = if is_annotated || planning.outputs_first {
        VariableSelection::FewestValues
    } else {
        VariableSelection::WeightedDegree
    };
    let chosen = Stage {
        items: decisions.filter(|view| is_narrow(view) || planning.value_order.is_some()).collect(),
        variable_selection: planning
            .variable_order
            .map_or(default_selection, variable_selection_for),
        value_selection: planning.value_order.map_or(ValueSelection::Min, value_selection_for),
        leeway: Leeway::Both,
    };
    let everything = || (1..model.domains.len()).map(|index| View::of(VariableId::at(index)));
    let in_order = |items: Vec<View>, value_selection| Stage {
        items,
        variable_selection: VariableSelection::First,
        value_selection,
        leeway: Leeway::None,
    };
    // A cut is a value that the objective may well be unable to take, and fixing it there can leave
    // a problem as hard as factoring. So there the objective follows from large decisions.
    let mut leading = Vec::new();
    if model.objective_is_cut {
        let clamped: FxHashSet<_> = model.clamped.iter().map(|view| view.variable).collect();
        leading.extend(model.decisions.iter().filter(|view| !clamped.contains(&view.variable)));
    }
    // A graded objective follows from the leaf, and nothing else need bound it.
    let is_graded = model.floats.as_ref().is_some_and(|floats| floats.graded().is_some());
    vec![
        chosen,
        in_order(leading, ValueSelection::UpperHalf),
        in_order(Vec::from_iter(model.objective.filter(|_| !is_graded)), ValueSelection::UpperHalf),
        // Near zero, not at an invented bound.
        in_order(model.clamped.clone(), ValueSelection::NearestHint),
        in_order(everything().filter(is_narrow).collect(), ValueSelection::Min),
        in_order(everything().collect(), ValueSelection::LowerHalf),
    ]
}

/// All the annotation's variables and the decisions in one stage, each turned so that the value
/// which the annotation prefers is its least.
fn merged_stage(stages: &[Stage]) -> Stage {
    let turned = |stage: &Stage| {
        matches!(
            stage.value_selection,
            ValueSelection::Max | ValueSelection::UpperHalf | ValueSelection::NotMin
        )
    };
    let items = stages.iter().flat_map(|stage| {
        stage.items.iter().map(move |&item| if turned(stage) { -item } else { item })
    });
    Stage {
        items: items.collect(),
        variable_selection: VariableSelection::WeightedDegree,
        value_selection: ValueSelection::Min,
        leeway: Leeway::Both,
    }
}

impl Builder<'_> {
    pub fn add_plans(&mut self, planning: Planning) {
        let model = self.model;
        let mut stages: Vec<_> = annotated_stages(model, planning).collect();
        let searched = stages.len() + 1;
        stages.extend(leftover_stages(model, planning));
        let mut plans = [self.plan(&stages, planning.outputs_first); COURSE_COUNT as usize];
        if planning.departs {
            let merged = merged_stage(&stages[..searched]);
            let terms = super::objective::terms(model);
            if !terms.is_empty() {
                stages.insert(
                    0,
                    Stage {
                        items: terms,
                        variable_selection: VariableSelection::First,
                        value_selection: ValueSelection::UpperHalf,
                        leeway: Leeway::Variable,
                    },
                );
                plans[Course::Objective as usize] = self.plan(&stages, false);
                stages.remove(0);
            }
            stages.splice(..searched, [merged]);
            plans[Course::Free as usize] = self.plan(&stages, false);
        }
        self.header.plans = plans;
    }

    /// Each variable goes to the first stage that names it.
    fn plan(&mut self, stages: &[Stage], outputs_first: bool) -> layout::Plan {
        let model = self.model;
        let mut is_output = vec![!outputs_first; model.domains.len()];
        model.outputs.iter().for_each(|output| is_output[output.variable.index()] = true);
        let mut items = Vec::new();
        if !outputs_first {
            let hints = model.search.warm_start.iter().copied();
            let hints: Vec<_> =
                hints.filter(|&(view, value)| model.domain(view).contains(value)).collect();
            let stage = Stage {
                items: Vec::new(),
                variable_selection: VariableSelection::First,
                value_selection: ValueSelection::NearestHint,
                leeway: Leeway::None,
            };
            self.add_phase(&mut items, &hints, &stage, false);
        }
        let hinted = items.len() as i64;
        let mut placed = vec![false; model.domains.len()];
        let mut weighted = false;
        for hidden in [false, true] {
            for stage in stages {
                let belongs = |view: &View| {
                    let index = view.variable.index();
                    is_output[index] != hidden && !std::mem::replace(&mut placed[index], true)
                };
                let own: Vec<_> =
                    stage.items.iter().copied().filter(belongs).map(|view| (view, 0)).collect();
                weighted |= stage.variable_selection == VariableSelection::WeightedDegree
                    && !own.is_empty();
                self.add_phase(&mut items, &own, stage, hidden);
            }
        }
        layout::Plan {
            items: self.append(&items),
            count: items.len() as i64,
            hinted,
            weighted: weighted.into(),
        }
    }

    fn add_phase(
        &mut self,
        items: &mut Vec<layout::Item>,
        own: &[(View, i64)],
        stage: &Stage,
        hidden: bool,
    ) {
        let end = (items.len() + own.len()) as i64;
        let phase = self.append(&[layout::Phase {
            end,
            variable_selection: stage.variable_selection as i64,
            value_selection: stage.value_selection as i64,
            leeway: stage.leeway as i64,
            hidden: hidden.into(),
        }]);
        items.extend(own.iter().map(|&(view, hint)| layout::Item {
            view: self.view(view),
            phase,
            hint,
        }));
    }
}
