//! The kernel's states against the model: truthful always, and nearly always the optimum at last.

use super::{WalkImage, Walkers};
use crate::kernel::device::opencl::{Built, Overrides};
use crate::kernel::device::{self, Device, Selection};
use crate::kernel::layout::{FIXED_ONE, SOURCE_INBOX, SOURCE_OWN, WALK_LIMIT, Walker};
use crate::model::Model;
use crate::options::Options;
use crate::tests::harness::{self, Case, Size, seeds};

/// The presolved model, unless presolve has settled it or left nothing to move.
fn prepare(case: &Case) -> Option<(Model, WalkImage)> {
    let model = case.prepare(&Options::default()).job?.task.model;
    let image = WalkImage::build(&model).ok()?;
    Some((model, image))
}

/// Anneals and chases by turns, each team from its neighbour's state. Returns the best objective.
fn walk(
    model: &Model,
    image: &WalkImage,
    device: Box<dyn Device + '_>,
    budget: u64,
) -> Option<i64> {
    let mut walkers = Walkers::new(device, image).unwrap();
    walkers.send(&image.state(None)?).unwrap();
    let (mut best, teams) = (None, walkers.teams.len() as i64);
    for launch in 0..6 {
        for (number, team) in (0..).zip(&mut walkers.teams) {
            *team = Walker {
                source: [SOURCE_INBOX, SOURCE_OWN, (number + 1) % teams]
                    [launch.min(1 + launch % 2)],
                forgets: 1,
                odds: if launch % 2 == 0 && model.objective.is_some() { 10 } else { 0 },
                target: best.map_or(-WALK_LIMIT, |best| best + 1),
                patience: 16,
                links: 2,
                seed: team.seed + number,
                temperature: FIXED_ONE,
                pressure: FIXED_ONE,
                ..*team
            };
        }
        walkers.launch(budget).unwrap();
        for team in 0..walkers.teams.len() {
            // This also checks every node's sum.
            let values = image.values(&walkers.best_state(team).unwrap());
            let standing = walkers.teams[team].best;
            if standing.violations == 0 {
                assert!(model.holds(&values), "{values:?}\n{model}");
                let objective = model.objective.map_or(0, |view| view.value_in(&values));
                assert_eq!(objective, standing.objective, "{model}");
                best = best.max(Some(objective));
            }
        }
    }
    best
}

#[test]
fn walks_are_truthful_and_reach_the_optimum() {
    let single =
        seeds(4).flat_map(|seed| harness::names().map(move |name| harness::single(name, seed)));
    let (mut solvable, mut solved) = (0, 0);
    for case in
        seeds(1500).map(|seed| harness::mixed(seed, Size::Small)).chain(single).map(Case::new)
    {
        let Some((model, image)) = prepare(&case) else { continue };
        let best = walk(&model, &image, device::host_for_walks(&image.words), 30_000);
        let wanted = match model.objective {
            Some(_) => harness::optimum(&case.program).map(|optimum| model.stated(optimum)),
            None => (!harness::solutions(&case.program).is_empty()).then_some(0),
        };
        solvable += usize::from(wanted.is_some());
        solved += usize::from(wanted.is_some() && best == wanted);
    }
    assert!(solvable > 500 && 100 * solved >= 97 * solvable, "{solved} of {solvable}");
}

pub fn check_on_opencl(device: &str, team_size: usize, models: usize) {
    let found = Selection::parse(device).unwrap().named.remove(0);
    let shape = Overrides { teams: 2, team_size, ..Overrides::default() };
    let cases = (0..).flat_map(|seed| prepare(&Case::new(harness::mixed(seed, Size::Small))));
    let open = |image: &WalkImage| {
        let mut built = Built::for_walks(&found, shape).unwrap();
        built.load_walk(&image.words).unwrap();
        Box::new(built)
    };
    let solved =
        cases.take(models).filter_map(|(model, image)| walk(&model, &image, open(&image), 400));
    assert!(solved.count() > 0);
}

#[test]
fn walks_are_truthful_on_pocl() {
    check_on_opencl("cpu:0", 1, 20);
}
