//! `--explain` and `assume`, by each way into the solver.

use std::fs;

use crate::support::{Folder, PROJECT, Printed, SEPARATOR, UNSATISFIABLE, run};

/// The compiler folds the second constraint into domains, and the data decides whether it matters.
const SEATS: &str = r#"include "all_different.mzn";
int: last; array [1..3] of var 1..9: seat;
constraint :: "a seat each" all_different(seat);
constraint forall (guest in 1..3) (
  seat[guest] <= last
);
constraint seat[1] + seat[2] != 7;
"#;
const SEATS_CONFLICT: [&str; 4] = [
    "a seat each (seats.mzn:3)",
    "seats.mzn:5, guest = 1: seat[guest] <= last",
    "seats.mzn:5, guest = 2: seat[guest] <= last",
    "seats.mzn:5, guest = 3: seat[guest] <= last",
];

fn explain(file: &str, text: &str) -> Printed {
    let printed = Folder::with(&[(file, text)]).solve(&format!("--explain {file}"));
    assert_eq!(printed.status(), Some(UNSATISFIABLE), "{printed:#?}");
    printed
}

/// Runs `minizinc` with Pharos installed.
fn through_minizinc(folder: &Folder, arguments: &str) -> Printed {
    // On Windows, no variable moves the user's folder that MiniZinc looks in.
    folder.solve("install --prefix home");
    let mut minizinc = folder.command("minizinc", arguments);
    minizinc.env("MZN_SOLVER_PATH", folder.join("home/share/minizinc/solvers"));
    run(minizinc).success()
}

#[test]
fn a_model_with_a_solution_is_just_solved() {
    let printed = Folder::with(&[("seats.mzn", SEATS)]).solve("--explain seats.mzn -D last=3");
    assert!(printed.output.ends_with(&format!("{SEPARATOR}\n")) && !printed.output.contains('%'));
}

#[test]
fn minizinc_passes_the_explanation_on() {
    let folder = Folder::with(&[("seats.mzn", SEATS), ("two.dzn", "last = 2;")]);
    for data in ["two.dzn", "-D last=2"] {
        let printed =
            through_minizinc(&folder, &format!("--solver pharos --explain seats.mzn {data}"));
        assert_eq!(printed.conflict(), SEATS_CONFLICT);
        assert_eq!(printed.status(), Some(UNSATISFIABLE));
    }
}

#[test]
fn it_works_as_the_ide_runs_it() {
    let parameters = r#"{"solver": "pharos", "--explain": true, "cmdline-data": ["last=2"]}"#;
    let folder = Folder::with(&[("seats.mzn", SEATS), ("run.mpc", parameters)]);
    let printed = through_minizinc(&folder, "--json-stream --param-file-no-push run.mpc seats.mzn");
    let messages = printed.output.lines().map(|line| serde_json::from_str(line).unwrap());
    let comment =
        |message: serde_json::Value| message["comment"].as_str().map(|text| format!("{text}\n"));
    let comments = Printed { output: messages.filter_map(comment).collect(), ..printed };
    assert_eq!(comments.conflict(), SEATS_CONFLICT);
}

#[test]
fn a_conflict_that_the_compiler_finds_is_whole() {
    let model = "var 1..9: x; var 1..9: y;\nconstraint x = y;\nconstraint x > 5;\n\
        constraint y != 1;\nconstraint y < 4;";
    let wanted = ["a.mzn:2: x = y", "a.mzn:3: x > 5", "a.mzn:5: y < 4"];
    assert_eq!(explain("a.mzn", model).conflict(), wanted);
    let folder = Folder::with(&[("a.mzn", &format!("int: unused; {model}"))]);
    for data in ["-D unused=1", "--cmdline-data unused=1"] {
        let printed = through_minizinc(&folder, &format!("--solver pharos-explain a.mzn {data}"));
        assert_eq!(printed.conflict(), wanted);
    }
}

/// Twelve days need 48 shifts, and eleven people give 44. One day less or one contract less is enough.
#[test]
fn a_total_that_is_out_of_reach_needs_each_of_its_terms() {
    let model = "array [1..11, 1..12] of var 0..1: works;
        constraint :: \"cover\" forall (day in 1..12) (sum(works[.., day]) >= 4);
        constraint :: \"contract\" forall (nurse in 1..11) (sum(works[nurse, ..]) <= 4);
        constraint :: \"rest\" forall (nurse in 1..11, day in 1..2) (sum(works[nurse, day..day + 9]) <= 9);";
    let printed = explain("a.mzn", model);
    let count = |name| printed.conflict().iter().filter(|line| line.starts_with(name)).count();
    assert_eq!(["cover", "contract", "rest"].map(count), [12, 11, 0]);
    assert!(printed.output.contains("each one is needed"));
}

#[test]
fn a_definition_is_named_if_its_domain_matters() {
    let model = "var 1..9: x; var 1..9: y;\nvar 0..8: total = x + y;\nvar 0..99: area = x * y;\n\
        constraint x > 7;";
    assert_eq!(
        explain("a.mzn", model).conflict(),
        ["a.mzn:2: var 0..8: total = x + y", "a.mzn:4: x > 7"]
    );
}

#[test]
fn what_is_undefined_around_a_loops_body_is_blamed() {
    let model = |constraint: &str| {
        let declarations = "array [1..2] of int: d = [1, 2]; array [1..2] of var 1..3: x;";
        format!("{declarations} var bool: c;\nconstraint {constraint};\nconstraint c;")
    };
    for (constraint, needs_condition) in [
        ("forall (i in 1..2, j in 1..d[i + 1]) (x[j] >= 1)", false),
        ("let {int: k = d[3]} in forall (j in 1..2) (x[j] >= k)", false),
        ("c -> let {int: k = d[3]} in forall (j in 1..2) (x[j] >= k)", true),
        ("if c then forall (j in 1..d[3]) (x[j] >= 1) else true endif", true),
    ] {
        let mut wanted = vec![format!("a.mzn:2: {constraint}")];
        wanted.extend(needs_condition.then(|| "a.mzn:3: c".to_owned()));
        assert_eq!(explain("a.mzn", &model(constraint)).conflict(), wanted);
    }
    let inside = explain("a.mzn", &model("forall (i in 1..d[2]) (x[i + 1] >= 1)"));
    assert_eq!(inside.conflict(), ["a.mzn:2, i = 2: x[i + 1] >= 1"]);
}

#[test]
fn a_float_function_is_not_taken_for_total() {
    let model = "var 0..3: n; var 0..3: m;\nconstraint ln(n) < 5.0;\nconstraint n + m = 0;";
    let printed = explain("a.mzn", model);
    assert!(printed.errors.contains("float_ln is undefined"), "{printed:#?}");
    assert!(!printed.output.contains("cannot hold: n + m"), "{printed:#?}");
    let total = explain("a.mzn", "var 0..3: n;\nconstraint ln(n + 1) > 1.0;\nconstraint n < 2;");
    assert_eq!(total.conflict(), ["a.mzn:2: ln(n + 1) > 1.0", "a.mzn:3: n < 2"]);
}

#[test]
fn continuous_floats_are_explained() {
    let model = "var 0.0..9.0: x; var 0.0..9.0: y; var 0..5: n;\nconstraint 3.0 * x = 1.0;\n\
        constraint y <= 8.5;\nconstraint x + y >= n + 0.5;\nconstraint y < 0.1;";
    let wanted = ["a.mzn:2: 3.0 * x = 1.0", "a.mzn:4: x + y >= n + 0.5", "a.mzn:5: y < 0.1"];
    assert_eq!(explain("a.mzn", model).conflict(), wanted);
}

#[test]
fn floats_that_integers_decide_are_explained() {
    let model = "var 1..9: n; var 1..9: m; var 0.0..99.0: price;\nconstraint price = 2.5 * n;\n\
        constraint m != 4;\nconstraint sqrt(price) * m <= 3.0;\nconstraint n >= 4;";
    let wanted = ["a.mzn:2: price = 2.5 * n", "a.mzn:4: sqrt(price) * m <= 3.0", "a.mzn:5: n >= 4"];
    assert_eq!(explain("a.mzn", model).conflict(), wanted);
}

#[test]
fn included_files_are_searched_and_names_stay_text() {
    let folder =
        Folder::with(&[("a.mzn", "include \"rules/low.mzn\"; var 1..9: x;\nconstraint x > 5;")]);
    fs::create_dir(folder.join("rules")).unwrap();
    folder.write("rules/low.mzn", "\n\nconstraint :: \"é \\\"|\\n==========\" x < 3;");
    let printed = folder.solve("--explain a.mzn");
    assert_eq!(printed.conflict(), ["a.mzn:2: x > 5", "é \"| ========== (low.mzn:3)"]);
}

#[test]
fn globals_that_cannot_be_reified_are_explained() {
    let model = "include \"dag.mzn\"; array [1..2] of var bool: nodes; array [1..2] of var bool: arcs;\n\
        constraint :: \"acyclic\" dag([1, 2], [2, 1], nodes, arcs);\n\
        constraint :: \"all arcs\" arcs[1] /\\ arcs[2];";
    assert_eq!(explain("a.mzn", model).conflict(), ["acyclic (a.mzn:2)", "all arcs (a.mzn:3)"]);
}

#[test]
fn constraints_that_cannot_be_compiled_apart_are_explained_as_flatzinc() {
    let model = "var 1..9: size; array [1..2] of var 1..9: x; constraint size = 2;\n\
        constraint forall (i in 1..fix(size)) (x[i] + x[3 - i] * 2 = 7);";
    let printed = explain("a.mzn", model);
    assert!(
        printed.errors.contains("cannot be compiled apart") && printed.output.contains("as given")
    );
    assert_eq!(printed.conflict().len(), 2, "{printed:#?}");
}

#[test]
fn flatzinc_is_explained_by_its_names_paths_and_lines() {
    let program = r#"var 1..3: x; var 1..3: y; var 1..3: z; var 1..9: p;
        constraint int_lt(x, y) :: mzn_constraint_name("order");
        constraint int_lt(y, z) :: mzn_constraint_name("order");
        constraint int_ne(x, z) :: mzn_constraint_name("idle");
        constraint int_times(x, z, p) :: mzn_path("/m/a.mzn|7|1|9|2|ca|forall;/m/a.mzn|7|1|9|2|ac;/m/a.mzn|7|9|7|9|i=2;/m/a.mzn|8|3|8|9|bin|'=';");
        constraint int_ne(p, 3);
        solve satisfy;"#;
    assert_eq!(
        explain("a.fzn", program).conflict(),
        ["order", "a.mzn:8, i = 2", "line 6 of the FlatZinc: int_ne on p"]
    );
}

#[test]
fn a_core_has_only_the_assumptions_that_conflict() {
    let program = "var 1..9: x; var bool: low; var bool: odd; var bool: high;
        constraint int_le_imp(x, 3, low); constraint set_in_imp(x, {1, 3, 5, 7, 9}, odd);
        constraint int_le_imp(6, x, high); constraint fzn_assume([low, odd, high, true]);
        solve satisfy;";
    let folder = Folder::with(&[("a.fzn", program), ("b.fzn", &program.replace(", high, ", ", "))]);
    assert_eq!(
        folder.solve("a.fzn").output,
        format!("%%%mzn-core: [low, high]\n{UNSATISFIABLE}\n")
    );
    assert_eq!(folder.solve("b.fzn").output, format!("{SEPARATOR}\n"));
}

/// Without its last call, the program asks for a Golomb ruler that no search finds or refutes soon.
#[test]
fn a_time_limit_leaves_the_smallest_conflict_so_far() {
    let mut program = String::from("var bool: on; var bool: idle;\n");
    let pairs = || (0..24).flat_map(|right| (0..right).map(move |left| (left, right)));
    program.extend((0..24).map(|mark| format!("var 0..424: m{mark};\n")));
    program.extend(pairs().map(|(left, right)| format!("var 1..424: d{left}_{right};\n")));
    program += "constraint bool_eq(on, true) :: mzn_constraint_name(\"ruler\");\n";
    program.extend(pairs().map(|(left, right)| {
        format!("constraint int_plus(m{left}, d{left}_{right}, m{right}) :: mzn_constraint_name(\"ruler\");\n")
    }));
    let distances: Vec<_> = pairs().map(|(left, right)| format!("d{left}_{right}")).collect();
    program += &format!(
        "constraint pharos_all_different([{}], {{}}) :: mzn_constraint_name(\"ruler\");
        constraint bool_eq(on, false) :: mzn_constraint_name(\"off\");
        constraint bool_eq(idle, true) :: mzn_constraint_name(\"idle\");
        solve satisfy;",
        distances.join(", ")
    );
    let printed = Folder::with(&[("a.fzn", &program)]).solve("--explain -p 1 -t 2000 a.fzn");
    assert_eq!(printed.conflict(), ["ruler", "off"]);
    assert!(
        printed.output.contains("may not be minimal") && printed.status() == Some(UNSATISFIABLE)
    );
}

#[test]
fn the_manual_shows_what_the_example_prints() {
    let read = |file: &str| fs::read_to_string(format!("{PROJECT}/{file}")).unwrap();
    let printed = explain("roster.mzn", &read("examples/roster.mzn"));
    assert!(read("docs/explain.md").contains(&printed.output), "{}", printed.output);
}
