//! The progress line of a long run.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::kernel::layout::Goal;
use crate::model::floats::Figure;
use crate::portfolio::Search;

const FIRST_DRAW: Duration = Duration::from_secs(1);
const DRAWS_A_SECOND: u8 = 4;

pub struct Progress(ProgressBar);

impl Progress {
    /// `None` unless all goes to a terminal: what comes through a pipe would run into the line.
    pub fn beside(stdout: &File) -> Option<Self> {
        (stdout.is_terminal() && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
            let target = ProgressDrawTarget::stderr_with_hz(DRAWS_A_SECOND);
            Self(ProgressBar::with_draw_target(None, target).with_style(style))
        })
    }

    pub fn update(&self, search: &Search, bound: Option<Figure>) {
        let elapsed = search.hub.started.elapsed();
        if elapsed < FIRST_DRAW {
            return;
        }
        let seconds = elapsed.as_secs_f64();
        let exchange = search.hub.lock();
        let found = match (search.job.task.goal, exchange.solutions.best_objective()) {
            (Goal::Optimise, best) => {
                let best =
                    best.map(|best| format!("best {}, ", search.job.task.model.figure(best)));
                let gap = bound
                    .and(exchange.gap())
                    .map(|gap| format!("gap {:.2}%, ", 100.0 * gap.relative));
                [best, bound.map(|bound| format!("bound {bound}, ")), gap]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            (Goal::Count, _) => format!("{} solutions, ", HumanCount(exchange.count())),
            _ => String::new(),
        };
        let rate = HumanCount((exchange.statistics.total().nodes() as f64 / seconds) as u64);
        let done = 100.0 * exchange.share_done();
        drop(exchange);
        self.0
            .set_message(format!("{seconds:.0} s, {found}{rate} nodes/s, {done:.1}% of the tree"));
    }

    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.0.suspend(write)
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
