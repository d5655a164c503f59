//! `--checkpoint`: runs that are killed and resumed, files that are refused, and the files of every
//! version of the format.

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::support::{
    COMPLETE, Folder, HANG_GUARD, LONG_RULER, PAIRS, PROJECT, Printed, UNSATISFIABLE, run,
};

const QUEENS: &str = include_str!("../counting/queens.mzn");
const LANGFORD: &str = include_str!("../counting/langford.mzn");
const RULER: &str = include_str!("../../examples/golomb.mzn");
const DEPOTS: &str = include_str!("../../examples/depots.mzn");
const SAVED: &str = "--checkpoint saved";

/// Holds `model.fzn`.
fn compiled(model: &str, data: &str) -> Folder {
    let folder = Folder::with(&[("model.mzn", model)]);
    folder.write("model.fzn", folder.solve(&format!("--compile-only model.mzn {data}")).output);
    folder
}

fn saved(folder: &Folder) -> Vec<u8> {
    fs::read(folder.join("saved")).unwrap_or_default()
}

/// Kills each run at a random moment after its first save, until one ends by itself. Each takes one
/// of the `settings`. Returns what all of them printed.
fn run_with_kills(folder: &Folder, flags: &str, settings: &[&str], seed: u64) -> Vec<Printed> {
    let (mut random, mut runs) = (Rng::with_seed(seed), Vec::new());
    _ = fs::remove_file(folder.join("saved"));
    loop {
        let (setting, before) = (random.choice(settings).unwrap(), saved(folder));
        let line = format!("{SAVED} --checkpoint-interval 0.01 {flags} {setting} model.fzn");
        let mut command = folder.pharos(&line);
        let output = fs::File::create(folder.join("output")).unwrap();
        command.env("POCL_DEVICES", "pthread pthread").stdout(output).stderr(Stdio::piped());
        let (mut child, started) = (command.spawn().unwrap(), Instant::now());
        let mut run_while = |goes_on: &dyn Fn() -> bool| {
            while goes_on() && child.try_wait().unwrap().is_none() {
                thread::sleep(Duration::from_millis(2));
            }
        };
        run_while(&|| saved(folder) == before && started.elapsed() < HANG_GUARD);
        let has_saved = started.elapsed() < HANG_GUARD;
        let end = Instant::now() + Duration::from_millis(random.u64(..20 << (runs.len() / 2)));
        run_while(&|| Instant::now() < end);
        child.kill().unwrap();
        assert!(has_saved, "{line} saves nothing");
        let output = child.wait_with_output().unwrap();
        let printed = fs::read_to_string(folder.join("output")).unwrap();
        runs.push(Printed { output: printed, ..output.into() });
        let last = runs.last().unwrap();
        assert!(last.errors.is_empty() && last.code.unwrap_or(0) == 0, "{line}: {last:#?}");
        if last.code.is_some() {
            return runs;
        }
    }
}

/// Repeats a search until at least so many runs have been killed, times `PHAROS_TEST_SCALE`.
fn kill_runs(kills: usize, folder: &Folder, flags: &str, settings: &[&str], check: fn(&[Printed])) {
    let scale = std::env::var("PHAROS_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let (mut killed, mut searches) = (0, 0);
    while killed < kills * scale {
        let runs = run_with_kills(folder, flags, settings, searches);
        check(&runs);
        (killed, searches) = (killed + runs.len() - 1, searches + 1);
        assert!(searches <= 10 * (killed as u64 + 1), "the runs end before they are killed");
    }
    println!("{flags}: {searches} searches, {killed} runs killed");
}

const ON_HOST: [&str; 4] = [
    "--devices host -p 1",
    "--devices host -p 3",
    "--devices host -p 2 --domains interval",
    "--devices host -p 2 --deterministic",
];

#[test]
fn a_count_stays_exact_through_kills_and_other_devices() {
    let settings = [&ON_HOST[..], &["--devices cpu --specialise on"; 3], &["--devices host,cpu"]];
    kill_runs(5, &compiled(QUEENS, "-D n=12"), "--count", &settings.concat(), |runs| {
        let last = runs.last().unwrap();
        assert_eq!((last.statistic("solutions"), last.status()), (14200.0, Some(COMPLETE)));
        assert_eq!(last.solutions().len(), 1);
    });
}

#[test]
fn a_list_loses_nothing_through_kills() {
    let settings = [&ON_HOST[..], &["--devices cpu --specialise on -f"; 2]];
    kill_runs(3, &compiled(QUEENS, "-D n=11"), "-a -s", &settings.concat(), |runs| {
        assert_eq!(BTreeSet::from_iter(runs.iter().flat_map(Printed::solutions)).len(), 2680);
        let last = runs.last().unwrap();
        assert_eq!((last.statistic("solutions"), last.status()), (2680.0, Some(COMPLETE)));
    });
}

#[test]
fn an_optimum_is_proved_through_kills() {
    kill_runs(3, &compiled(RULER, ""), "-s", &ON_HOST, |runs| {
        let last = runs.last().unwrap();
        assert_eq!((last.statistic("objective"), last.status()), (44.0, Some(COMPLETE)));
    });
}

#[test]
fn unsatisfiability_is_proved_through_kills() {
    let settings = [&ON_HOST[..], &["--devices cpu --specialise on"; 2]];
    kill_runs(3, &compiled(LANGFORD, "-D n=10"), "-f", &settings.concat(), |runs| {
        assert_eq!(runs.last().unwrap().status(), Some(UNSATISFIABLE));
    });
}

#[test]
fn a_list_that_is_stopped_prints_each_solution_once() {
    let folder = compiled(QUEENS, "-D n=10");
    let list = |flags: &str| folder.solve(&format!("{SAVED} --devices host {flags} model.fzn"));
    let mut listed = list("-n 10").solutions();
    assert_eq!(listed[0], folder.solve("--devices host model.fzn").solutions()[0]);
    listed.extend(list("-n 25").solutions());
    assert_eq!((listed.len(), list("-n 20").solutions().len()), (25, 0));
    for number in 0.. {
        let printed = list(&format!("-a -t {}", 10 << (number / 2)));
        listed.extend(printed.solutions());
        if printed.status() == Some(COMPLETE) {
            break;
        }
    }
    assert_eq!((listed.len(), BTreeSet::from_iter(&listed).len()), (724, 724));
    assert_eq!(list("-a").output.trim(), COMPLETE);
}

#[test]
fn a_list_goes_on_through_minizinc() {
    let folder = Folder::with(&[("queens.mzn", QUEENS)]);
    folder.solve("install");
    let list = |flags: &str| {
        let line = format!("--solver pharos {SAVED} --devices host {flags} queens.mzn -D n=8");
        run(folder.command("minizinc", &line)).success()
    };
    let (first, rest) = (list("-n 10").solutions(), list("-a"));
    assert_eq!((first.len(), rest.solutions().len(), rest.status()), (10, 82, Some(COMPLETE)));
    assert!(rest.solutions().iter().all(|solution| !first.contains(solution)));
}

#[test]
fn an_optimisation_begins_with_its_best_solution() {
    let folder = compiled(LONG_RULER, "");
    let best = |order: &str| {
        let line = format!("{SAVED} --devices host -p 1 -n 1 -s --value-order {order} model.fzn");
        folder.solve(&line).statistic("objective")
    };
    let first = best("indomain_min");
    // By itself, this would begin with a ruler of the greatest length.
    assert!(best("indomain_max") <= first && first < 1000.0);
}

#[test]
fn a_float_optimum_is_found_again() {
    let folder = compiled(DEPOTS, "");
    let solve = |flags: &str| folder.solve(&format!("--devices host -s {flags} model.fzn"));
    let optimum = solve("").statistic("objective");
    solve(&format!("{SAVED} -n 1"));
    for _ in ["to prove it", "to be told so"] {
        let printed = solve(SAVED);
        assert_eq!((printed.status(), printed.errors.as_str()), (Some(COMPLETE), ""));
        assert!((printed.statistic("objective") - optimum).abs() < 1e-5, "{printed:#?}");
    }
}

#[test]
fn a_hierarchy_goes_on_from_any_of_its_goals() {
    let program =
        "var 0..30: a :: output_var; var 0..30: b :: output_var; var 0..30: c :: output_var;
        constraint int_lin_le([3, 2, 1], [a, b, c], 95); constraint int_ne(b, c);
        solve :: int_search([c, b, a], input_order, indomain_min, complete)
              :: goal_hierarchy([max_goal(a), max_goal(b), max_goal(c)]) satisfy;";
    let folder = Folder::with(&[("a.fzn", program)]);
    for limit in 1..=4 {
        _ = fs::remove_file(folder.join("saved"));
        folder.solve(&format!("{SAVED} --devices host -p 1 -n {limit} a.fzn"));
        for _ in ["to prove it", "to be told so"] {
            let printed = folder.solve(&format!("{SAVED} --devices host a.fzn"));
            assert_eq!(printed.solutions(), ["a = 30; b = 2; c = 1;"]);
            assert_eq!(printed.status(), Some(COMPLETE));
        }
    }
}

/// The first goal has many optima, among which the workers move while they prove it.
#[test]
fn a_goal_begins_from_the_optimum_that_was_printed() {
    let (mut random, items) =
        (Rng::with_seed(1), Vec::from_iter((0..45).map(|at| format!("x{at}"))));
    let mut program = String::from("var 0..45: size; var 0..9999: worth :: output_var;\n");
    program.extend(items.iter().map(|item| format!("var 0..1: {item} :: output_var;\n")));
    program.extend((0..90).map(|_| {
        let pair = random.choose_multiple(items.iter().cloned(), 2).join(", ");
        format!("constraint int_lin_le([1, 1], [{pair}], 1);\n")
    }));
    for (total, weights) in [("size", [1; 45]), ("worth", [(); 45].map(|()| random.u8(1..99)))] {
        program += &format!(
            "constraint int_lin_eq([-1, {}, [{total}, {}], 0);\n",
            &format!("{weights:?}")[1..],
            items.join(", ")
        );
    }
    program += "solve :: goal_hierarchy([max_goal(size), max_goal(worth)]) satisfy;";
    let folder = Folder::with(&[("model.fzn", &program)]);
    let best = folder.solve("--devices host -s model.fzn").statistic("objective");
    for seed in 0..6 {
        _ = fs::remove_file(folder.join("saved"));
        let printed = folder.solve(&format!("{SAVED} --devices host -p 4 -r {seed} -s model.fzn"));
        assert_eq!((printed.statistic("objective"), printed.status()), (best, Some(COMPLETE)));
    }
}

#[test]
fn a_goal_that_rests_on_an_invented_bound_warns_in_every_run() {
    let program = "var int: a :: output_var; var int: h; var 0..5: b :: output_var;
        constraint int_times(h, h, a); solve :: goal_hierarchy([max_goal(a), max_goal(b)]) satisfy;";
    let folder = Folder::with(&[("a.fzn", program)]);
    for _ in ["to prove it", "to be told so"] {
        let printed = folder.solve(&format!("{SAVED} --devices host a.fzn"));
        assert!(printed.errors.contains("one was invented"), "{printed:#?}");
    }
}

#[test]
fn a_conflict_is_explained_after_the_saved_search() {
    let model = "array [1..5] of var 1..4: hole;
        constraint forall (i, j in 1..5 where i < j) (hole[i] != hole[j]);";
    let folder = Folder::with(&[("pigeons.mzn", model)]);
    let plain = folder.solve("--explain pigeons.mzn");
    for _ in ["to prove it", "to be told so"] {
        let printed = folder.solve(&format!("{SAVED} --explain pigeons.mzn"));
        assert_eq!((printed.status(), printed.conflict()), (Some(UNSATISFIABLE), plain.conflict()));
    }
}

#[test]
fn a_file_that_does_not_fit_is_refused_by_name_and_left_as_it_is() {
    let other = PAIRS.replace("int_lt", "int_le");
    let folder = Folder::with(&[("a.fzn", PAIRS), ("other.fzn", &other)]);
    folder.solve(&format!("{SAVED} --count a.fzn"));
    let good = String::from_utf8(saved(&folder)).unwrap();
    for (contents, arguments, cause) in [
        (good.clone(), "--count other.fzn", "another model"),
        (good.clone(), "-a a.fzn", "it holds a count (--count), and this run is a list"),
        (good.replace("version 1", "version 2"), "--count a.fzn", "newer Pharos"),
        (good.replace("\"counted\":6", "\"counted\":7"), "--count a.fzn", "damaged"),
        (good.replace('\n', "\r\n"), "--count a.fzn", "damaged"),
        (good[..good.len() / 2].to_owned(), "--count a.fzn", "damaged"),
        (good[..good.len() - 1].to_owned(), "--count a.fzn", "damaged"),
        (String::new(), "--count a.fzn", "not a Pharos checkpoint"),
        (PAIRS.to_owned(), "--count a.fzn", "not a Pharos checkpoint"),
    ] {
        folder.write("saved", &contents);
        let printed = run(folder.pharos(&format!("{SAVED} {arguments}")));
        printed.assert_refused("cannot resume from saved");
        printed.assert_refused(cause);
        assert_eq!(saved(&folder), contents.as_bytes());
    }
    folder.write("saved", &good);
    folder.write("same.fzn", format!("\u{feff}% A comment\r\n\r\n{}", PAIRS.replace('\n', "\r\n")));
    assert_eq!(folder.solve(&format!("{SAVED} --count same.fzn")).statistic("solutions"), 6.0);
}

#[test]
fn what_cannot_be_saved_is_refused_at_once() {
    let float =
        "var 1..3: x; var 0.0..9.0: y :: output_var; constraint int2float(x, y); solve satisfy;";
    let script = "var 1..5: s :: output_var; constraint fzn_on_restart_status(s); solve satisfy;";
    let folder = Folder::with(&[("a.fzn", PAIRS), ("float.fzn", float), ("script.fzn", script)]);
    for (arguments, cause) in [
        ("--checkpoint absent/saved a.fzn", "cannot save the checkpoint absent/saved"),
        ("--checkpoint home a.fzn", "not a plain file"),
        ("--checkpoint saved --count float.fzn", "prints a float"),
        ("--checkpoint saved script.fzn", "on_restart"),
    ] {
        run(folder.pharos(arguments)).assert_refused(cause);
    }
    assert!(!folder.join("saved").exists());
}

/// These files are never changed or removed: users have ones like them.
#[test]
fn the_samples_of_version_1_give_their_answers() {
    let resume = |name: &str, flags: &str| {
        let folder = Folder::with(&[]);
        fs::copy(format!("{PROJECT}/tests/checkpoints/1/{name}"), folder.join("saved")).unwrap();
        let printed = folder.solve(&format!("{SAVED} --devices host -s {flags} saved"));
        assert_eq!(printed.errors, "", "{name}");
        printed
    };
    for (name, flags, statistic, value) in [
        ("pairs", "--count", "solutions", 6.0),
        ("queens-count", "--count", "solutions", 2680.0),
        ("queens-specialised", "--count", "solutions", 73712.0),
        ("sets-list", "-a", "solutions", 30.0),
        ("ruler", "", "objective", 34.0),
        ("ruler-unbounded", "", "objective", 34.0),
        ("goals", "", "objective", 1.0),
        ("floats", "", "objective", 47.0 / 6.0),
    ] {
        let printed = resume(name, flags);
        assert!((printed.statistic(statistic) - value).abs() < 1e-5, "{name}: {printed:#?}");
        assert_eq!(printed.status(), Some(COMPLETE), "{name}");
    }
    assert_eq!(resume("sets-list", "-a").solutions().len(), 30 - 12);
    assert_eq!(resume("langford-first", "-f").status(), Some(UNSATISFIABLE));
}
