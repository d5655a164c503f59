//! The progress line of a long run. It is drawn only if standard error is a terminal.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::coordinator::Search;
use crate::layout::Goal;

const FIRST_DRAW: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(250);

pub struct Progress {
    pub line: ProgressBar,
    next_draw: Instant,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
        let line = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { line, next_draw: Instant::now() + FIRST_DRAW }
    }

    /// `sign` turns the model's objective into the user's.
    pub fn update(&mut self, search: &Search, sign: i64) {
        if self.line.is_hidden() || Instant::now() < self.next_draw {
            return;
        }
        self.next_draw = Instant::now() + REDRAW;
        let seconds = search.board.started.elapsed().as_secs_f64();
        let state = search.board.lock();
        let found = match (search.task.goal, state.findings.best_objective()) {
            (Goal::Optimise, Some(best)) => format!("best {}, ", sign * best),
            (Goal::Count, _) => format!("{} solutions, ", HumanCount(state.findings.count)),
            _ => String::new(),
        };
        let rate = HumanCount((state.statistics.total().nodes() as f64 / seconds) as u64);
        let done = 100.0 * (1.0 - state.ledger.share_left());
        drop(state);
        self.line
            .set_message(format!("{seconds:.0} s, {found}{rate} nodes/s, {done:.1}% of the tree"));
    }
}
