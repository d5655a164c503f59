//! The text of the FlatZinc output protocol.

use std::fmt::{Display, Write};
use std::time::Instant;

use crate::flatzinc::{Assignment, Program};
use crate::kernel::layout::Goal;
use crate::model::floats::Figure;
use crate::options::Options;
use crate::portfolio::{Search, Statistics};
use crate::solve::Outcome;
use crate::workers::Task;

const BLOCK_END: &str = "%%%mzn-stat-end\n";

pub fn solutions(program: &Program, assignments: &[Assignment]) -> String {
    assignments
        .iter()
        .map(|assignment| program.format_solution(assignment) + "----------\n")
        .collect()
}

/// As comments, which MiniZinc passes on.
pub fn model(task: Option<&Task>) -> String {
    let text = task.map_or("presolve found that there is no solution".to_owned(), |task| {
        task.model.to_string()
    });
    text.lines().map(|line| format!("% {line}\n")).collect()
}

/// A block of statistics of its own, which MiniZinc passes on at once.
pub fn bound(bound: Figure) -> String {
    let mut block = Block::default();
    block.add("objectiveBound", bound);
    block.0 + BLOCK_END
}

/// The statistics that were asked for, and the status line.
pub fn ending(
    outcome: Outcome,
    search: Option<&Search>,
    options: &Options,
    started: Instant,
) -> String {
    let mut block = Block::default();
    if options.statistics || options.count {
        block.add("solutions", outcome.solutions);
        if options.statistics {
            block.add_search(outcome, search, started);
        }
        block.0 += BLOCK_END;
    }
    block.0
        + match (outcome.exhausted, outcome.solutions) {
            _ if outcome.is_unbounded => "=====UNBOUNDED=====\n",
            (true, 0) => "=====UNSATISFIABLE=====\n",
            (true, _) => "==========\n",
            (false, 0) => "=====UNKNOWN=====\n",
            (false, _) => "",
        }
}

#[derive(Default)]
struct Block(String);

impl Block {
    fn add(&mut self, name: &str, value: impl Display) {
        writeln!(self.0, "%%%mzn-stat: {name}={value}").expect("a string takes any text");
    }

    fn add_search(&mut self, outcome: Outcome, search: Option<&Search>, started: Instant) {
        let search_started = search.map_or_else(Instant::now, |search| search.hub.started);
        self.add("initTime", format_args!("{:.6}", (search_started - started).as_secs_f64()));
        self.add("solveTime", format_args!("{:.6}", search_started.elapsed().as_secs_f64()));
        let statistics =
            search.map(|search| search.hub.lock().statistics.clone()).unwrap_or_default();
        let total = statistics.total();
        for (name, count) in [
            ("nodes", total.nodes()),
            ("failures", total.failures),
            ("propagations", total.propagations),
            ("peakDepth", total.peak_depth),
            ("decisions", total.decisions),
            ("backtracks", total.backtracks),
            ("prunings", total.prunings),
            ("subproblems", total.subproblems),
            ("restarts", total.restarts),
            ("nogoods", total.nogoods),
            ("backjumps", total.backjumps),
        ] {
            self.add(name, count);
        }
        let Some(Search { job, hub, .. }) = search else { return };
        let task = &job.task;
        self.add("variables", task.image.variable_count() - 1);
        self.add("propagators", task.image.header.propagator_count);
        let best = hub.lock().solutions.best_objective().filter(|_| task.goal == Goal::Optimise);
        // The model's own figure for a float is only within the tolerance of it.
        let figure = |objective: i64| match outcome.float_objective {
            Some(printed) if Some(objective) == best => Figure::Float(printed.0),
            _ => task.model.figure(objective),
        };
        for (name, objective) in [("objective", best), ("objectiveBound", outcome.objective_bound)]
        {
            if let Some(figure) = objective.map(figure).filter(|each| each.as_float().is_finite()) {
                self.add(name, figure);
            }
        }
        for (finder, count) in &statistics.improvements {
            self.add(&format!("improvedBy{finder}"), count);
        }
        self.add_devices(&statistics);
    }

    fn add_devices(&mut self, statistics: &Statistics) {
        // MiniZinc reads these names as its own identifiers.
        let identifier = |device: &str| device.replace(':', "");
        for (device, present) in &statistics.presence {
            let (row, device) = (statistics.of_device(device), identifier(device));
            self.add(&format!("{device}Nodes"), row.counts.nodes());
            self.add(&format!("{device}Subproblems"), row.counts.subproblems);
            self.add(&format!("{device}Time"), format_args!("{:.6}", present.as_secs_f64()));
            let busy = row.time.saturating_sub(row.counts.idle).as_secs_f64();
            let share = busy / present.as_secs_f64().max(f64::MIN_POSITIVE);
            self.add(&format!("{device}BusyShare"), format_args!("{:.3}", share.min(1.0)));
        }
        for ((device, worker), row) in &statistics.rows {
            let figures = format!(
                "\"time {:.3}, work {}, nodes {}, failures {}, solutions {}, bounds {}\"",
                row.time.as_secs_f64(),
                row.counts.work,
                row.counts.nodes(),
                row.counts.failures,
                row.solutions,
                row.bounds,
            );
            self.add(&format!("{}_{worker}", identifier(device)), figures);
        }
    }
}
