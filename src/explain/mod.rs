//! Finds a minimal set of a program's [`Parts`] that conflict.
//!
//! Only an ordinary run of the solver, on the program without some parts, shows that those can go.
//! So whatever can be solved can be explained. Two things save most of the runs: cores suggest which
//! parts to leave out, and rotation finds the solutions which show that others are needed.

mod cores;
mod guarded;
mod partial;
mod parts;
mod path;
mod rotation;
mod subset;

use anyhow::Result;

use self::cores::Effort;
use self::guarded::Guarded;
pub use self::partial::partial_call;
pub use self::parts::Parts;
pub use self::path::Source;
use self::rotation::{Rotation, Witness};
use self::subset::Subsets;
use crate::flatzinc::Program;
use crate::options::Options;
use crate::solve::{self, Handle};

/// With no more parts in question than this, a core would save nothing.
const FEW_PARTS: usize = 4;
/// Rotation gives way to an ordinary run after failing for so many parts in a row.
const FAILED_ROTATIONS: usize = 4;

/// Parts that have no solution, together with the calls that belong to no part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// Positions in [`Parts`], ascending.
    pub parts: Vec<usize>,
    /// Whether it is known that there is a solution without any one of them.
    pub is_minimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Answer {
    Solvable,
    Unsolvable,
    /// The solver refuses what is left, or withholds its claim.
    Unknown,
}

/// Passes each smaller conflict to `report`, the final one last. It passes none if the whole program
/// cannot be refuted.
pub fn minimise(program: &Program, parts: &Parts, options: &Options, report: impl FnMut(Conflict)) {
    let mut search = Minimiser {
        subsets: Subsets::new(program, parts),
        options: Options {
            threads: options.threads,
            seed: options.seed,
            free_search: true,
            devices: "host".into(),
            ..Options::default()
        },
        kept: vec![true; parts.len()],
        is_refuted: false,
        is_certain: true,
        witness: Witness::default(),
        report,
    };
    // Definitions go last, so that no constraint is blamed for what they already rule out.
    for definitions in [false, true] {
        let mut open: Vec<_> =
            (0..parts.len()).filter(|&part| parts[part].is_definition == definitions).collect();
        if !search.narrow_to_cores(&mut open, Effort::Glance) {
            search.narrow_to_small_families(&mut open, parts);
            search.narrow_to_cores(&mut open, Effort::Study);
        }
        if !search.is_refuted && !search.try_without(&[]) {
            return;
        }
        search.keep_needed(open);
    }
    search.announce(search.is_certain);
}

struct Minimiser<'a, Report> {
    subsets: Subsets<'a>,
    options: Options,
    /// By part. Once `is_refuted`, these are known to conflict.
    kept: Vec<bool>,
    is_refuted: bool,
    /// Whether every run has had an answer.
    is_certain: bool,
    /// The latest solution of a subset.
    witness: Witness,
    report: Report,
}

impl<Report: FnMut(Conflict)> Minimiser<'_, Report> {
    /// Drops ever longer runs of the open parts, and bisects the one that holds a needed part
    /// (Marques-Silva, Janota and Belov, "Minimal sets over monotone predicates", CAV 2013).
    fn keep_needed(&mut self, mut open: Vec<usize>) {
        let (mut length, mut open_at_last_core) = (1, open.len());
        let guarded = (open.len() > FEW_PARTS)
            .then(|| Guarded::new(&self.subsets, &self.kept, &open))
            .flatten();
        let mut rotation = guarded.as_ref().and_then(Rotation::new);
        while !open.is_empty() {
            length = length.min(open.len());
            if self.try_without_last(&mut open, length) {
                length *= 2;
                continue;
            }
            while length > 1 {
                let half = length / 2;
                length = if self.try_without_last(&mut open, half) { length - half } else { half };
            }
            if let (Some(needed), Some(rotation)) = (open.pop(), &mut rotation) {
                self.rotate(rotation, needed, &mut open);
            }
            if 2 * open.len() < open_at_last_core {
                self.narrow_to_cores(&mut open, Effort::Glance);
                open_at_last_core = open.len();
            }
        }
    }

    /// Takes from the open parts those that a chain of solutions shows to be needed. The witness
    /// breaks just the `needed` one.
    fn rotate(&mut self, rotation: &mut Rotation, mut needed: usize, open: &mut Vec<usize>) {
        let (before, mut failures) = (open.len(), 0);
        for position in (0..open.len()).rev() {
            match rotation.rotate(&self.kept, &self.witness, [needed, open[position]]) {
                Some(witness) => {
                    (self.witness, needed, failures) = (witness, open.remove(position), 0)
                }
                None if failures + 1 == FAILED_ROTATIONS => break,
                None => failures += 1,
            }
        }
        log::info!("explain: rotation shows that {} more parts are needed", before - open.len());
    }

    /// Drops the open parts outside a core, for as long as that pays. Returns whether it found one.
    fn narrow_to_cores(&mut self, open: &mut Vec<usize>, effort: Effort) -> bool {
        let mut has_core = false;
        while open.len() > FEW_PARTS
            && let Some(core) = cores::suggest(&self.subsets, &self.kept, open, effort)
        {
            has_core = true;
            let (inside, outside): (Vec<_>, Vec<_>) =
                open.iter().partition(|part| core.contains(part));
            log::info!("explain: a core has {} of {} open parts", inside.len(), open.len());
            if outside.is_empty() || !self.try_without(&outside) {
                break;
            }
            *open = inside;
        }
        has_core
    }

    /// Tries the smallest families alone, and ever more of them. A total that is out of reach is
    /// mostly among those, and is much sooner seen without the many small rules.
    fn narrow_to_small_families(&mut self, open: &mut Vec<usize>, parts: &Parts) {
        let mut families: Vec<_> =
            open.chunk_by(|&left, &right| parts[left].family == parts[right].family).collect();
        families.sort_by_key(|family| family.len());
        let (ordered, mut length, mut tried) = (families.concat(), 0, FEW_PARTS);
        let sizes: Vec<_> = families.iter().map(|family| family.len()).collect();
        for (count, (size, next_size)) in sizes.iter().zip(sizes.iter().skip(1)).enumerate() {
            length += size;
            if 2 * length > ordered.len() {
                return;
            } else if length >= 2 * tried || (length > FEW_PARTS && *next_size >= length) {
                tried = length;
                if self.try_without(&ordered[length..]) {
                    // The earlier families may have come along only for being small.
                    for family in families[..count].iter().filter(|own| own.len() > FEW_PARTS) {
                        self.try_without(family);
                    }
                    return open.retain(|&part| self.kept[part]);
                }
            }
        }
    }

    fn try_without_last(&mut self, open: &mut Vec<usize>, length: usize) -> bool {
        let rest = open.len() - length;
        let is_dropped = self.try_without(&open[rest..]);
        if is_dropped {
            open.truncate(rest);
        }
        is_dropped
    }

    /// Drops these parts if the others still conflict, and returns whether they do.
    fn try_without(&mut self, parts: &[usize]) -> bool {
        let mut kept = self.kept.clone();
        parts.iter().for_each(|&part| kept[part] = false);
        let answer = self.answer(&self.subsets.program(&kept, &[])).unwrap_or_else(|error| {
            log::info!("explain: a subset is refused: {error:#}");
            Answer::Unknown
        });
        log::info!(
            "explain: {} parts are {answer:?}",
            kept.iter().filter(|&&is_kept| is_kept).count()
        );
        self.is_certain &= answer != Answer::Unknown;
        if answer == Answer::Unsolvable {
            (self.kept, self.is_refuted) = (kept, true);
            self.announce(false);
        }
        answer == Answer::Unsolvable
    }

    fn announce(&mut self, is_minimal: bool) {
        let parts = (0..self.kept.len()).filter(|&part| self.kept[part]).collect();
        (self.report)(Conflict { parts, is_minimal });
    }

    fn answer(&mut self, program: &Program) -> Result<Answer> {
        let prepared = solve::prepare(program, &self.options)?;
        let outcome = solve::solve(program, prepared, &Handle::default(), |batch| {
            if let Some(solution) = batch.first() {
                self.witness = Witness::of(program, solution);
            }
            Ok(())
        })?;
        Ok(match (outcome.solutions, outcome.exhausted) {
            (0, true) => Answer::Unsolvable,
            (0, false) => Answer::Unknown,
            _ => Answer::Solvable,
        })
    }
}
