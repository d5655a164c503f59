//! The objective's bound, as it is printed and as it stops a run.

use crate::support::{COMPLETE, Folder, LONG_RULER, run};

#[test]
fn each_better_bound_is_printed_as_it_comes() {
    let folder = Folder::with(&[("lots.mzn", include_str!("../cases/big-m-lot-sizing.mzn"))]);
    let printed = folder.solve("--deterministic --workers lp -p 1 -s lots.mzn");
    let blocks = printed.output.split("%%%mzn-stat-end\n");
    let alone = blocks.filter_map(|block| block.strip_prefix("%%%mzn-stat: objectiveBound="));
    let bounds: Vec<i64> = alone.map(|bound| bound.trim().parse().unwrap()).collect();
    assert!(bounds.is_sorted_by(|earlier, later| earlier < later), "{bounds:?}");
    assert_eq!((bounds.last(), printed.solutions().len()), (Some(&22661), 1));
    assert!(!folder.solve("lots.mzn").output.contains("objectiveBound"));
}

#[test]
fn a_gap_stops_the_run_without_a_claim() {
    let folder = Folder::with(&[("ruler.mzn", LONG_RULER)]);
    for (flag, relative, absolute) in
        [("--relative-gap 0.97", 0.97, 0.0), ("--absolute-gap 450", 0.0, 450.0)]
    {
        let printed = folder.solve(&format!("{flag} --devices host -f -s ruler.mzn"));
        let (best, bound) = (printed.statistic("objective"), printed.statistic("objectiveBound"));
        assert!(bound < best && best - bound <= relative * best + absolute, "{printed:#?}");
        assert_eq!((printed.solutions().len(), printed.status()), (1, None));
    }
    let refused = run(folder.pharos("--relative-gap NaN ruler.mzn"));
    assert!(refused.code == Some(2) && refused.errors.contains("not negative"), "{refused:#?}");
}

#[test]
fn an_optimum_within_the_gap_is_still_claimed() {
    let folder = Folder::with(&[("model.fzn", "var 1..9: x :: output_var; solve maximize x;")]);
    assert_eq!(folder.solve("--absolute-gap 5 -p 1 model.fzn").status(), Some(COMPLETE));
}
