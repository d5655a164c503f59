//! Every example gives its known answer, through its own output item.

use assert_cmd::Command;

fn assert_prints(flags: &[&str], example: &str, answer: &str) {
    let model = format!("{}/examples/{example}.mzn", env!("CARGO_MANIFEST_DIR"));
    let run = Command::new(env!("CARGO_BIN_EXE_pharos")).args(flags).arg(model).assert().success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(output.contains(answer) && output.contains("==========\n"), "{output}");
}

#[test]
fn the_sudoku_is_solved() {
    assert_prints(&["-a"], "sudoku", "1 9 2 | 8 7 3 | 5 6 4\n----------\n==========");
}

#[test]
fn the_earliest_dinner_is_found() {
    assert_prints(&[], "kitchen", "ready after 135 minutes");
}

#[test]
fn the_shortest_round_is_found() {
    assert_prints(&[], "deliveries", "\n98 blocks");
}

#[test]
fn the_queens_are_counted() {
    assert_prints(&["--count"], "queens", "%%%mzn-stat: solutions=724\n");
}

#[test]
fn the_shortest_ruler_is_found() {
    assert_prints(&[], "golomb", "length 44, marks at [0, 1, 5, 12, 25, 27, 35, 41, 44]");
}

#[test]
fn the_cheapest_depots_are_found() {
    assert_prints(&[], "depots", "Airfield sends 14.00 t to Fir\ncost 969.56");
}
