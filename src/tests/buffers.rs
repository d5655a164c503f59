//! Searches that outgrow their trail or their path, and propagation that converges slowly.

use super::{DOMAINS, one_worker};
use crate::kernel::image::Capacity;
use crate::options::{Options, Strategy};
use crate::tests::harness::{self, Case, Question, Size, classics, seeds};

fn check_within(case: &Case, capacity: Capacity, options: &Options) {
    for question in case.questions() {
        let options = question.put_to(options);
        let mut prepared = case.prepare(&options);
        if let Some(job) = &mut prepared.job {
            job.task.capacity = capacity;
        }
        case.assert_answers(*question, &case.run_prepared(prepared), &(capacity, options));
    }
}

#[test]
fn tiny_buffers_change_no_answer() {
    let names: Vec<_> = harness::long_names().collect();
    for seed in seeds(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let case = Case::new(match random.bool() {
            true => harness::mixed(seed, Size::Small),
            false => harness::long(harness::pick(&mut random, &names), seed),
        });
        let capacity = Capacity { trail: random.i64(4..40), path: random.i64(2..6) };
        let domains = harness::pick(&mut random, &DOMAINS);
        check_within(&case, capacity, &Options { domains, ..one_worker() });
    }
}

#[test]
fn exploring_teams_outgrow_their_buffers_too() {
    let ruler = Case::with_optimum(classics::ruler(6), classics::SHORTEST_RULERS[6]);
    let shop = Case::with_optimum(classics::job_shop(24), classics::SHORTEST_JOB_SHOP);
    for seed in seeds(8) {
        let capacity = Capacity { trail: 4 + 9 * seed as i64, path: 2 };
        let options = Options { strategy: Strategy::Lns, seed, ..one_worker() };
        check_within(&ruler, capacity, &options);
        check_within(&shop, capacity, &options);
    }
}

#[test]
fn slow_convergence_under_a_guard_ends() {
    let width = 300_000;
    for strategy in [Strategy::Complete, Strategy::Learn] {
        let case = Case::new(classics::creeping(width));
        for question in [Question::One, Question::All] {
            let run = case.run(&question.put_to(&Options { strategy, ..one_worker() }));
            assert_eq!(run.printed, ["b = false;\n"]);
            assert_eq!(run.outcome.exhausted, question == Question::All);
            let prunings = run.statistics.total().prunings;
            assert!(prunings > width / 4, "presolve saw through it: {prunings} prunings");
        }
    }
}

/// Each value adds a step to the path, until the steps begin to be merged.
#[test]
fn counting_through_a_wide_domain_is_exact() {
    for choice in ["indomain_min", "indomain_max", "outdomain_min", "indomain_median"] {
        let case = Case::new(format!(
            "var -300..3000: x :: output_var;
             var bool: hidden;
             solve :: int_search([x], input_order, {choice}, complete) satisfy;"
        ));
        check_within(&case, Capacity { trail: 16, path: 2 }, &one_worker());
    }
}
