//! A model put to the real solver, and the solver's answers compared with known ones.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::oracle;
use crate::flatzinc::{self, Assignment, Goal, Program};
use crate::options::Options;
use crate::portfolio::{Job, Search, Statistics};
use crate::solve::{self, Handle, Outcome, Prepared};
use crate::verify;

const POLL_INTERVAL: Duration = Duration::from_micros(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// One solution, or the optimum.
    One,
    /// Every solution, or every improvement.
    All,
    Count,
}

impl Question {
    pub fn put_to(self, options: &Options) -> Options {
        Options { all_solutions: self == Self::All, count: self == Self::Count, ..options.clone() }
    }
}

#[derive(Debug, Default)]
pub struct Run {
    pub printed: Vec<String>,
    /// Of each printed solution, when optimising.
    pub objectives: Vec<i64>,
    pub outcome: Outcome,
    pub statistics: Statistics,
    /// How many devices failed.
    pub dropped: usize,
}

impl Run {
    pub fn print(&mut self, program: &Program, batch: &[Assignment]) -> Result<()> {
        self.printed.extend(batch.iter().map(|solution| program.format_solution(solution)));
        self.objectives.extend(batch.iter().filter_map(|each| verify::objective(program, each)));
        Ok(())
    }

    /// Waits for the search's threads, which must not be inside a driver when the tests exit.
    fn finish(&mut self, search: &Search) {
        while search.crew().threads > 0 {
            thread::sleep(POLL_INTERVAL);
        }
        self.statistics = search.hub.lock().statistics.clone();
        self.dropped = search.crew().dropped.len();
    }
}

pub struct Case {
    pub text: String,
    pub program: Program,
    solutions: OnceCell<BTreeSet<String>>,
    optimum: OnceCell<Option<i64>>,
}

impl Case {
    pub fn new(text: String) -> Self {
        let program =
            flatzinc::parse("case", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        Self { text, program, solutions: OnceCell::new(), optimum: OnceCell::new() }
    }

    /// For a model whose optimum is beyond the oracle.
    pub fn with_optimum(text: String, optimum: i64) -> Self {
        Self { optimum: Some(optimum).into(), ..Self::new(text) }
    }

    pub fn questions(&self) -> &'static [Question] {
        match self.program.goal {
            Goal::Satisfy => &[Question::All, Question::Count, Question::One],
            _ => &[Question::All, Question::One],
        }
    }

    pub fn prepare(&self, options: &Options) -> Prepared {
        solve::prepare(&self.program, options)
            .unwrap_or_else(|error| panic!("{error:#}\n{}", self.text))
    }

    pub fn run(&self, options: &Options) -> Run {
        self.run_prepared(self.prepare(options))
    }

    pub fn run_prepared(&self, prepared: Prepared) -> Run {
        let (handle, mut run) = (Handle::default(), Run::default());
        let print = |batch: &[Assignment]| run.print(&self.program, batch);
        let outcome = solve::solve(&self.program, prepared, &handle, print);
        let parameters = handle.search().map(|search| &search.job.parameters);
        run.outcome = outcome.unwrap_or_else(|error| {
            let warnings = handle.search().map(|search| search.crew().dropped.clone());
            panic!("{error:#} (dropped: {warnings:?})\n{parameters:?}\n{}", self.text)
        });
        if let Some(search) = handle.search() {
            run.finish(search);
        }
        run
    }

    /// Searches on whatever devices `start` puts to work.
    pub fn run_on(&self, job: Job, start: impl FnOnce(&Search)) -> Result<Run> {
        let (search, mut run) = (Search::new(job), Run::default());
        start(&search);
        run.outcome =
            solve::collect(&self.program, &search, None, |batch| run.print(&self.program, batch))?;
        run.finish(&search);
        Ok(run)
    }

    pub fn check(&self, question: Question, options: &Options) -> Run {
        let options = question.put_to(options);
        let run = self.run(&options);
        self.assert_answers(question, &run, &options);
        run
    }

    /// `setting` is what else a reader of the failure needs to repeat it.
    pub fn assert_answers(&self, question: Question, run: &Run, setting: &dyn std::fmt::Debug) {
        if let Some(fault) = self.fault_in(question, run) {
            panic!("{question:?}: {fault}\n{:?}\n{setting:?}\n{}", run.outcome, self.text);
        }
    }

    fn fault_in(&self, question: Question, run: &Run) -> Option<String> {
        let Run { printed, objectives, outcome, .. } = run;
        if !matches!(self.program.goal, Goal::Satisfy) {
            let optimum = *self.optimum.get_or_init(|| oracle::optimum(&self.program));
            let minimises = matches!(self.program.goal, flatzinc::Goal::Minimize(_));
            let merit = |&objective: &i64| if minimises { -objective } else { objective };
            let is_right = outcome.exhausted
                && objectives.last().copied() == optimum
                && objectives.iter().map(merit).is_sorted_by(|earlier, later| earlier < later)
                && (question == Question::All || objectives.len() <= 1);
            return (!is_right).then(|| format!("{objectives:?} for the optimum {optimum:?}"));
        }
        let solutions = self.solutions.get_or_init(|| oracle::solutions(&self.program));
        let (all, one) = (solutions.len(), solutions.len().min(1));
        let (shown, counted, exhausted) = match question {
            Question::One => (one, one, all == 0),
            Question::All => (all, all, true),
            Question::Count => (one, all, true),
        };
        let distinct: BTreeSet<_> = printed.iter().cloned().collect();
        let is_right = (printed.len(), distinct.len()) == (shown, shown)
            && distinct.is_subset(solutions)
            && (outcome.solutions, outcome.exhausted) == (counted as u64, exhausted);
        (!is_right).then(|| {
            format!("{} printed and {} distinct, of {all} solutions", printed.len(), distinct.len())
        })
    }
}
