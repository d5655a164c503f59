//! Every file in `tests/cases` gives the answer that its first line states.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::{COMPLETE, Folder, PROJECT, UNKNOWN, UNSATISFIABLE, run};

fn check(case: &Path, threads: usize) {
    let text = fs::read_to_string(case).unwrap();
    let expectation: Vec<_> = text.lines().next().unwrap().split_whitespace().skip(2).collect();
    let folder = Folder::with(&[]);
    // The case's own name must not be what supplies the word that an error should have.
    let file = format!("case.{}", case.extension().unwrap().display());
    folder.write(&file, &text);
    let amount = if expectation == ["satisfiable"] { "-n 1" } else { "-a" };
    let printed = run(folder.pharos(&format!("{amount} --devices host -p {threads} {file}")));
    if let ["error", word] = expectation[..] {
        return printed.assert_refused(word);
    }
    let printed = printed.success();
    let solutions = printed.solutions();
    match expectation[..] {
        ["satisfiable"] => return assert_eq!(solutions.len(), 1),
        ["withheld", word] => {
            assert_eq!(printed.status(), solutions.is_empty().then_some(UNKNOWN));
            return assert!(printed.errors.contains(word), "{printed:#?}");
        }
        _ => {}
    }
    assert_eq!(printed.status(), Some(if solutions.is_empty() { UNSATISFIABLE } else { COMPLETE }));
    match expectation[..] {
        ["unsatisfiable"] => assert_eq!(solutions, [""; 0]),
        ["solutions", count] => {
            let distinct = BTreeSet::from_iter(&solutions).len();
            assert_eq!([solutions.len(), distinct], [count.parse::<usize>().unwrap(); 2]);
        }
        ["optimum", value] => {
            let best = solutions.last().unwrap();
            assert!(best.contains(&format!("obj = {value};")), "{best}");
        }
        _ => panic!("unknown expectation {expectation:?}"),
    }
}

fn check_all(extension: &str) {
    let entries = fs::read_dir(Path::new(PROJECT).join("tests/cases")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension().unwrap() == extension).collect();
    let fails = |case: &&_| {
        std::panic::catch_unwind(|| [0, 1].map(|threads| check(Path::new(case), threads))).is_err()
    };
    let failed: Vec<_> = cases.iter().filter(fails).collect();
    assert!(!cases.is_empty() && failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_flatzinc_case_gives_its_answer() {
    check_all("fzn");
}

#[test]
fn every_model_case_gives_its_answer() {
    check_all("mzn");
}
