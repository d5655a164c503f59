//! The host and two PoCL devices on one search tree.

use crate::support::{COMPLETE, Folder, Printed, run};

const QUEENS: &str = include_str!("../counting/queens.mzn");
const RULER: &str = include_str!("../../examples/golomb.mzn");

fn solve(folder: &Folder, arguments: &str) -> Printed {
    let mut command = folder.pharos(&format!("--specialise off {arguments}"));
    command.env("POCL_DEVICES", "pthread pthread");
    let printed = run(command).success();
    assert_eq!(printed.errors, "", "no device is dropped");
    printed
}

#[test]
fn three_devices_share_a_count() {
    let folder = Folder::with(&[("queens.mzn", QUEENS)]);
    // This also leaves the kernel built, so that both devices can join the next search in time.
    let small = solve(&folder, "--devices cpu --count queens.mzn -D n=8");
    assert_eq!(small.statistic("solutions"), 92.0);
    // One device may be through before another has started; then the next size is tried.
    let is_shared = [(11, 2680), (12, 14200), (13, 73712), (14, 365_596)].iter().any(|case| {
        let flags = format!("--devices host,cpu -p 1 -s --count queens.mzn -D n={}", case.0);
        let printed = solve(&folder, &flags);
        assert_eq!(printed.statistic("solutions"), f64::from(case.1));
        assert!(printed.output.contains(COMPLETE));
        ["host", "cpu0", "cpu1"].iter().all(|device| {
            let name = format!("{device}Nodes");
            printed.output.contains(&name) && printed.statistic(&name) > 0.0
        })
    });
    assert!(is_shared);
}

#[test]
fn any_mix_of_devices_lists_the_same_solutions_and_the_leftmost_first() {
    let folder = Folder::with(&[("queens.mzn", QUEENS)]);
    let listing = |devices: &str| {
        let printed = solve(&folder, &format!("--devices {devices} -a queens.mzn -D n=10"));
        let mut solutions = printed.solutions();
        solutions[1..].sort();
        solutions
    };
    let alone = listing("host -p 1");
    assert_eq!(alone.len(), 724);
    assert_eq!(listing("cpu"), alone);
    assert_eq!(listing("host,cpu"), alone);
}

#[test]
fn two_devices_prove_an_optimum_without_the_host() {
    let printed = solve(&Folder::with(&[("ruler.mzn", RULER)]), "--devices cpu ruler.mzn");
    assert!(printed.output.contains("length 44") && printed.status() == Some(COMPLETE));
}
