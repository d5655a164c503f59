//! Orders of branching: the annotation's, completed so that it covers every variable.

use super::builder::Builder;
use crate::layout::{self, COURSE_COUNT, Course, Cut, Leeway, Pick};
use crate::model::{Model, ValueOrder, VariableId, VariableOrder, View};

/// A leftover variable with a wider domain is halved, not counted through.
const COUNTED_WIDTH: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Branching {
    /// Whether solutions are listed or counted, each assignment of the outputs once.
    pub outputs_first: bool,
    /// Whether some search will depart from the annotation, and needs the other plans.
    pub departs: bool,
    pub variable_order: Option<VariableOrder>,
    pub value_order: Option<ValueOrder>,
}

struct Stage {
    items: Vec<View>,
    pick: Pick,
    cut: Cut,
    leeway: Leeway,
}

fn pick_for(order: VariableOrder) -> Pick {
    match order {
        VariableOrder::InputOrder => Pick::First,
        VariableOrder::FirstFail => Pick::FewestValues,
        VariableOrder::AntiFirstFail => Pick::MostValues,
        VariableOrder::Smallest => Pick::Smallest,
        VariableOrder::Largest => Pick::Largest,
        VariableOrder::Occurrence => Pick::HighestDegree,
        VariableOrder::MostConstrained => Pick::MostConstrained,
        VariableOrder::MaxRegret => Pick::WidestRegret,
        VariableOrder::DomWDeg => Pick::WeightedDegree,
        VariableOrder::Random => Pick::Random,
    }
}

fn cut_for(order: ValueOrder) -> Cut {
    match order {
        ValueOrder::IndomainMin => Cut::Min,
        ValueOrder::IndomainMax => Cut::Max,
        ValueOrder::IndomainMedian => Cut::Median,
        ValueOrder::IndomainMiddle => Cut::Middle,
        ValueOrder::IndomainRandom => Cut::Random,
        ValueOrder::IndomainSplit => Cut::LowerHalf,
        ValueOrder::IndomainReverseSplit => Cut::UpperHalf,
        ValueOrder::IndomainSplitRandom => Cut::RandomHalf,
        ValueOrder::IndomainInterval => Cut::Interval,
        ValueOrder::OutdomainMin => Cut::NotMin,
        ValueOrder::OutdomainMax => Cut::NotMax,
        ValueOrder::OutdomainMedian => Cut::NotMedian,
        ValueOrder::OutdomainRandom => Cut::NotRandom,
    }
}

fn annotated_stages(model: &Model, branching: Branching) -> impl Iterator<Item = Stage> {
    model.search.phases.iter().map(move |phase| Stage {
        items: phase.items.clone(),
        pick: pick_for(branching.variable_order.unwrap_or(phase.variable_order)),
        cut: cut_for(branching.value_order.unwrap_or(phase.value_order)),
        leeway: Leeway::PickAndCut,
    })
}

/// The modeller's decisions, the objective from its best end, and then whatever is left.
fn leftover_stages(model: &Model, branching: Branching) -> Vec<Stage> {
    let is_annotated = !model.search.phases.is_empty();
    let is_narrow = |view: &View| {
        let (low, high) = model.bounds(*view);
        high.abs_diff(low) < COUNTED_WIDTH
    };
    let objective = model.objective.map(|objective| objective.variable);
    let decisions = model.decisions.iter().copied().filter(|view| Some(view.variable) != objective);
    // Weights differ between teams, and the leftmost solution must not depend on them.
    let default_pick = if is_annotated || branching.outputs_first {
        Pick::FewestValues
    } else {
        Pick::WeightedDegree
    };
    let chosen = Stage {
        items: decisions
            .filter(|view| is_narrow(view) || branching.value_order.is_some())
            .collect(),
        pick: branching.variable_order.map_or(default_pick, pick_for),
        cut: branching.value_order.map_or(Cut::Min, cut_for),
        leeway: Leeway::PickAndCut,
    };
    let everything = || (1..model.domains.len()).map(|index| View::of(VariableId::at(index)));
    let in_order =
        |items: Vec<View>, cut| Stage { items, pick: Pick::First, cut, leeway: Leeway::None };
    vec![
        chosen,
        in_order(model.objective.into_iter().collect(), Cut::UpperHalf),
        // Near zero, not at an invented bound.
        in_order(model.clamped.clone(), Cut::NearestHint),
        in_order(everything().filter(is_narrow).collect(), Cut::Min),
        in_order(everything().collect(), Cut::LowerHalf),
    ]
}

/// All the annotation's variables and the decisions in one stage, each turned so that the value
/// which the annotation prefers is its least.
fn merged_stage(stages: &[Stage]) -> Stage {
    let turned = |stage: &Stage| matches!(stage.cut, Cut::Max | Cut::UpperHalf | Cut::NotMin);
    let items = stages.iter().flat_map(|stage| {
        stage.items.iter().map(move |&item| if turned(stage) { -item } else { item })
    });
    Stage {
        items: items.collect(),
        pick: Pick::WeightedDegree,
        cut: Cut::Min,
        leeway: Leeway::PickAndCut,
    }
}

impl Builder<'_> {
    pub fn add_plans(&mut self, branching: Branching) {
        let model = self.model;
        let mut stages: Vec<_> = annotated_stages(model, branching).collect();
        let searched = stages.len() + 1;
        stages.extend(leftover_stages(model, branching));
        let mut plans = [self.plan(&stages, branching.outputs_first); COURSE_COUNT as usize];
        if branching.departs {
            let merged = merged_stage(&stages[..searched]);
            let terms = super::objective::terms(model);
            if !terms.is_empty() {
                stages.insert(
                    0,
                    Stage {
                        items: terms,
                        pick: Pick::First,
                        cut: Cut::UpperHalf,
                        leeway: Leeway::Pick,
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
                pick: Pick::First,
                cut: Cut::NearestHint,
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
                weighted |= stage.pick == Pick::WeightedDegree && !own.is_empty();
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
            pick: stage.pick as i64,
            cut: stage.cut as i64,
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
