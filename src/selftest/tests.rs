//! The known answers are right, the problems reach the whole kernel, and a faulty device fails.

use super::*;
use crate::kernel::device;
use crate::kernel::layout::{Orders, Report, Status, Tally, words_in};
use crate::options::Memory;
use crate::tests::harness::{self, Case};
use crate::tests::runtimes::{Coverage, coverage_of, every_record};

/// Oclgrind interprets every lane, and would take hours.
pub fn is_waived(found: &Found) -> bool {
    found.platform == "Oclgrind"
}

fn search_problems() -> impl Iterator<Item = Problem> {
    [problems::for_search(true, true), problems::for_search(false, false)].into_iter().flatten()
}

#[test]
fn the_host_gives_the_known_answers() {
    for problem in search_problems() {
        let task = problem.task().unwrap();
        check_search(&problem, &task, device::host(&task.image)).expect(problem.name);
    }
    let problem = problems::for_walks();
    let task = problem.task().unwrap();
    let image = task.walk_image().unwrap();
    let walks = Walks::new(&task, image, device::host_for_walks(&image.words), SEED).unwrap();
    check_walks(&problem, &task, walks).unwrap();
}

#[test]
fn brute_force_gives_the_answers_for_a_models_own_kernel() {
    for width in [u32::BITS, u64::BITS] {
        let problem = problems::for_specialised(width);
        assert_eq!(Plan::new(&problem.task().unwrap().model, true).unwrap().width, width);
        let solutions = harness::solutions(&Case::new(problem.flatzinc).program);
        assert_eq!(Answer::Solutions(solutions.len() as u64), problem.answer);
    }
}

#[test]
fn the_problems_have_every_record_and_suit_their_variants() {
    let images = |wide, with_globals| {
        problems::for_search(wide, with_globals).into_iter().map(|each| each.task().unwrap().image)
    };
    assert!(images(false, true).all(|image| !image.wide));
    assert!(images(true, false).all(|image| !image.with_globals));
    assert!(images(true, false).any(|image| image.wide));
    let reached: Coverage =
        images(true, true).flat_map(|image| coverage_of(&image, Memory::Auto)).collect();
    assert_eq!(Vec::from_iter(every_record().filter(|record| !reached.contains(record))), [""; 0]);
}

/// Loses the subproblem of one launch, as if it had no solution.
struct Forgetful<'a>(Box<dyn Device + 'a>, usize);

impl Device for Forgetful<'_> {
    fn traits(&self) -> Traits {
        self.0.traits()
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        self.0.reserve(buffer, words)
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        self.0.write(buffer, words)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        self.0.read(buffer, offset, words)?;
        if buffer == Buffer::Control && self.1 == 0 {
            let reports = &mut words[words_in::<Orders>() + words_in::<Tally>()..];
            bytemuck::cast_slice_mut::<_, Report>(reports)[0].status = Status::Idle as i64;
        }
        Ok(())
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        self.1 = self.1.saturating_sub(1);
        self.0.launch(teams)
    }
}

#[test]
fn a_device_that_only_misses_solutions_fails() {
    let problem = problems::for_search(false, false).remove(0);
    let task = problem.task().unwrap();
    let device = Box::new(Forgetful(device::host(&task.image), 1));
    let error = check_search(&problem, &task, device).unwrap_err().to_string();
    assert!(error.ends_with("of 177 solutions"), "{error}");
}
