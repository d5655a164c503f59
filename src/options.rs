//! How the user wants a model solved.
//!
//! The flags with a short name are MiniZinc's standard ones. The others are Pharos's own, and the
//! solver configuration offers them to the IDE with the help given here. The IDE's controls always
//! hold a value, so each of those has one that means "no preference", and that is its default.

use std::num::ParseIntError;
use std::path::Path;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use crate::model::{ValueOrder, VariableOrder};
use crate::place::Place;

/// The value of an order flag that leaves the choice to the model's annotation.
const MODEL_ORDER: &str = "model";

/// More than any one machine has cores, and few enough to start.
const MAX_THREADS: usize = 4096;

/// An order that replaces the model's. Clap would take a plain `Option` to mean an absent flag.
type Override<T> = Option<T>;

#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Print every solution, or every improvement when optimising
    #[arg(short, long)]
    pub all_solutions: bool,

    /// Print every improvement when optimising
    #[arg(short, long)]
    pub intermediate_solutions: bool,

    /// Stop after N solutions (0: all)
    #[arg(short = 'n', long = "num-solutions", value_name = "N")]
    pub solution_limit: Option<u64>,

    /// Allow the search to ignore the model's annotation
    #[arg(short, long)]
    pub free_search: bool,

    /// CPU threads (0: one per core)
    #[arg(short = 'p', long = "parallel", value_name = "N", default_value_t)]
    #[arg(value_parser = threads)]
    pub threads: usize,

    /// Seed of the random choices
    #[arg(short = 'r', long = "random-seed", value_name = "N", default_value_t)]
    #[arg(value_parser = seed, allow_negative_numbers = true)]
    pub seed: u64,

    /// Print statistics
    #[arg(short, long)]
    pub statistics: bool,

    /// Stop after this many milliseconds, with the best solution so far
    #[arg(short, long, value_name = "MS")]
    #[arg(value_parser = time_limit, allow_negative_numbers = true)]
    pub time_limit: Option<Duration>,

    /// Log to standard error what was chosen and why
    #[arg(short, long)]
    pub verbose: bool,

    /// Count the solutions, and print only one
    #[arg(long)]
    pub count: bool,

    /// If there is no solution, print a minimal set of constraints that conflict
    #[arg(long)]
    pub explain: bool,

    /// Stop once the objective is within this share of its own size from its bound
    #[arg(long, value_name = "SHARE", default_value_t, value_parser = amount)]
    pub relative_gap: f64,

    /// Stop once the objective is within N of its bound
    #[arg(long, value_name = "N", default_value_t, value_parser = amount)]
    pub absolute_gap: f64,

    /// Stop once the process holds this many MiB, with the best solution so far (0: no limit)
    #[arg(long, value_name = "MIB", default_value_t)]
    pub memory_limit: usize,

    /// Save the search in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE", default_value_t, hide_default_value = true)]
    pub checkpoint: String,

    /// Seconds between two saves of the checkpoint (0: automatic)
    #[arg(long, value_name = "SECONDS", default_value_t, value_parser = amount)]
    pub checkpoint_interval: f64,

    /// Comma-separated devices: host, gpu, cpu or accelerator, each with an optional :N, or all
    #[arg(long, value_name = "LIST", default_value_t, hide_default_value = true)]
    pub devices: String,

    /// Kind of search: a mix, depth first, large-neighbourhood search or clause learning
    #[arg(long, value_enum, default_value_t)]
    pub strategy: Strategy,

    /// Comma-separated workers to run, in place of the strategy's
    #[arg(long, value_name = "LIST", default_value_t, hide_default_value = true)]
    pub workers: String,

    /// Give the same solutions in the same order on every run, for a seed and a number of threads
    #[arg(long)]
    pub deterministic: bool,

    /// Search on the ranks that this MPI command starts, such as: mpirun -n 8
    #[arg(long, value_name = "COMMAND", default_value_t, hide_default_value = true)]
    pub launcher: String,

    /// Which variable to branch on, in place of the model's choice
    #[arg(long, value_name = "ORDER", default_value = MODEL_ORDER)]
    #[arg(value_parser = order::<VariableOrder>())]
    pub variable_order: Override<VariableOrder>,

    /// Which values to try first, in place of the model's choice
    #[arg(long, value_name = "ORDER", default_value = MODEL_ORDER)]
    #[arg(value_parser = order::<ValueOrder>())]
    pub value_order: Override<ValueOrder>,

    /// Whether domains keep their holes in bitmaps, or only their bounds
    #[arg(long, value_enum, default_value_t)]
    pub domains: Domains,

    /// Whether to compile a small model into a kernel of its own
    #[arg(long, value_enum, default_value_t)]
    pub specialise: Specialise,

    /// Subproblems in the first split of the search tree (0: automatic)
    #[arg(long, value_name = "N", default_value_t)]
    pub subproblems: usize,

    /// Searches that an OpenCL device runs at once (0: automatic)
    #[arg(long, value_name = "N", default_value_t)]
    pub teams: usize,

    /// Work-items that share one search on an OpenCL device (0: automatic)
    #[arg(long, value_name = "N", default_value_t)]
    pub team_size: usize,

    /// Which memory of an OpenCL device holds the domains
    #[arg(long, value_enum, default_value_t)]
    pub memory: Memory,

    /// Show the variables and constraints that are left after presolve
    #[arg(long)]
    pub print_model: bool,

    /// Set for a search that several MPI ranks share.
    #[arg(skip)]
    pub place: Option<Place>,
}

impl Options {
    pub fn checkpoint(&self) -> Option<&Path> {
        (!self.checkpoint.is_empty()).then(|| Path::new(&self.checkpoint))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Strategy {
    #[default]
    Auto,
    Complete,
    Lns,
    Learn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Domains {
    #[default]
    Auto,
    Bitmap,
    Interval,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Specialise {
    #[default]
    Auto,
    On,
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Memory {
    #[default]
    Auto,
    Local,
    Global,
}

fn threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|&threads| threads <= MAX_THREADS);
    threads.ok_or_else(|| format!("it takes up to {MAX_THREADS} threads, or 0 for one per core"))
}

/// MiniZinc passes a negative seed as it is, or wrapped to 64 bits; both give the same search.
fn seed(text: &str) -> Result<u64, ParseIntError> {
    Ok(text.parse::<i128>()? as u64)
}

/// MiniZinc subtracts the time it took to compile, which can leave less than none.
fn time_limit(text: &str) -> Result<Duration, ParseIntError> {
    Ok(Duration::from_millis(text.parse::<i64>()?.try_into().unwrap_or(0)))
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse::<f64>().ok().filter(|amount| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("it takes a number that is not negative, such as 0.01")
}

fn order<T>() -> impl TypedValueParser<Value = Override<T>>
where
    T: ValueEnum + Send + Sync + 'static,
{
    let orders = T::value_variants().iter().filter_map(T::to_possible_value);
    PossibleValuesParser::new(std::iter::once(PossibleValue::new(MODEL_ORDER)).chain(orders))
        .map(|name| T::from_str(&name, false).ok())
}
