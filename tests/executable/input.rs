//! Files as people save them, and files that are not what they should be.

use std::fs::{self, File};

use crate::support::{Folder, PAIRS, Printed, run};

const MODEL: &str = "int: n;\nvar 1..n: x;\nvar 1..n: y;\nconstraint x < y;\n\
    solve :: int_search([x, y], input_order, indomain_min) satisfy;\n";
const DATA: &str = "n = 4;\n";
const FIRST: &str = "x = 1;\ny = 2;\n----------\n";

const WAYS_TO_SAVE: [fn(&str) -> String; 5] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.replace(' ', "\t"),
    |text| text.trim_end().to_owned(),
    |text| format!("% Größe, 大小\n{text}% fin de l'été"),
];

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    for save in WAYS_TO_SAVE {
        let folder = Folder::with(&[
            ("a.fzn", &save(PAIRS)),
            ("a.mzn", &save(MODEL)),
            ("a.dzn", &save(DATA)),
        ]);
        for files in ["a.fzn", "a.mzn a.dzn"] {
            assert_eq!(folder.solve(files).output, FIRST, "{files} saved as {:?}", save(DATA));
        }
    }
}

#[test]
fn utf16_is_refused_by_name() {
    for mark in ["\u{feff}", ""] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let folder = Folder::with(&[("a.mzn", MODEL), ("a.dzn", DATA)]);
            for (others, name, text) in
                [("", "b.fzn", PAIRS), ("a.dzn", "b.mzn", MODEL), ("a.mzn", "b.dzn", DATA)]
            {
                let units = mark.encode_utf16().chain(text.encode_utf16());
                folder.write(name, Vec::from_iter(units.flat_map(order)));
                let printed = run(folder.pharos(&format!("{others} {name}")));
                printed.assert_refused(&format!("{name} is UTF-16"));
            }
        }
    }
}

#[test]
fn extensions_may_be_in_upper_case() {
    let folder = Folder::with(&[("A.FZN", PAIRS), ("A.MZN", MODEL), ("A.DZN", DATA)]);
    for files in ["A.FZN", "A.MZN A.DZN"] {
        assert_eq!(folder.solve(files).output, FIRST, "{files}");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::with(&[("a.fzn", PAIRS)]);
    let piped = folder.pharos("-").stdin(File::open(folder.join("a.fzn")).unwrap()).output();
    assert_eq!(Printed::from(piped.unwrap()).success().output, FIRST);
}

#[test]
fn a_wrong_file_is_refused_with_its_cause() {
    let nested = format!("solve :: {} satisfy;", "seq_search([".repeat(100_000));
    let folder = Folder::with(&[
        ("a.fzn", ""),
        ("a.mzn", "\n"),
        ("b.fzn", &PAIRS[..PAIRS.len() / 2]),
        ("c.fzn", r#"{"variables": {}, "constraints": []}"#),
        ("d.fzn", MODEL),
        ("e.fzn", &nested),
        ("f.fzn", "array [1..9000000000] of var 1..2: x;\nsolve satisfy;"),
        ("g.dzn", DATA),
        ("h.mzn", "var 1..4: x;\nconstraint x <"),
        ("i.mzn", "var 0.0..1.0: x; var 0.0..1.0: y; constraint x * y > 0.5;"),
    ]);
    for name in ["j", "k.mzn"] {
        fs::create_dir(folder.join(name)).unwrap();
    }
    for (file, cause) in [
        ("a.fzn", "empty"),
        ("a.mzn", "a.mzn is empty"),
        ("b.fzn", "truncated"),
        ("c.fzn", "JSON"),
        ("d.fzn", "MiniZinc"),
        ("e.fzn", "nest"),
        ("f.fzn", "limit"),
        ("g.dzn", "needs its model"),
        ("h.mzn", "h.mzn:2"),
        ("i.mzn", "float"),
        ("j", "is a folder"),
        ("k.mzn", "is a folder"),
        ("absent.fzn", "absent.fzn"),
        ("absent.mzn", "absent.mzn"),
    ] {
        run(folder.pharos(file)).assert_refused(cause);
    }
}
