//! On random unsatisfiable models, `--explain` names a minimal conflict, as brute force confirms.

use std::rc::Rc;

use fastrand::Rng;

use crate::support::{Folder, UNSATISFIABLE};

const SEEDS: u64 = 20;
const LENGTH: usize = 4;
const VALUES: i64 = 4;
const DECLARATIONS: &str = "include \"all_different.mzn\"; include \"circuit.mzn\"; \
    include \"cumulative.mzn\"; include \"disjunctive.mzn\"; include \"inverse.mzn\"; \
    include \"table.mzn\"; include \"increasing.mzn\"; \
    array [1..4] of var 1..4: x; var -1..5: y; array [1..2] of var bool: b;";

#[derive(Clone, Copy)]
struct Point {
    x: [i64; LENGTH],
    y: i64,
    b: [bool; 2],
}

/// A value at a point, in one round of a loop over `i`; `None` where it is undefined.
type Meaning<T> = Rc<dyn Fn(&Point, i64) -> T>;

struct Expression<T> {
    text: String,
    meaning: Meaning<T>,
}

fn expression<T>(
    text: impl Into<String>,
    meaning: impl Fn(&Point, i64) -> T + 'static,
) -> Expression<T> {
    Expression { text: text.into(), meaning: Rc::new(meaning) }
}

fn points() -> Vec<Point> {
    let point = |number: i64| Point {
        x: std::array::from_fn(|place| 1 + number / VALUES.pow(place as u32) % VALUES),
        b: [number >> 8 & 1 == 1, number >> 9 & 1 == 1],
        y: (number >> 10) - 1,
    };
    (0..7 << 10).map(point).collect()
}

fn variable(random: &mut Rng, in_loop: bool) -> Expression<Option<i64>> {
    match random.usize(..=if in_loop { 3 * LENGTH } else { LENGTH }) {
        place @ ..LENGTH => expression(format!("x[{}]", place + 1), move |at, _| Some(at.x[place])),
        LENGTH => expression("y", |at, _| Some(at.y)),
        _ => expression("x[i]", |at, i| Some(at.x[i as usize - 1])),
    }
}

fn term(random: &mut Rng, in_loop: bool) -> Expression<Option<i64>> {
    let (symbol, apply): (_, fn(i64, i64) -> Option<i64>) = match random.u8(..12) {
        0 => ("+", |left, right| Some(left + right)),
        1 => ("-", |left, right| Some(left - right)),
        2 => ("*", |left, right| Some(left * right)),
        3 => ("div", i64::checked_div),
        4 => return expression("x[y]", |at, _| at.x.get((at.y - 1) as usize).copied()),
        5 => return expression("max(x)", |at, _| at.x.into_iter().max()),
        6 => {
            let value = random.i64(1..=VALUES);
            let count =
                move |at: &Point, _| Some(at.x.iter().filter(|&&x| x == value).count() as i64);
            return expression(format!("sum (j in 1..4) (x[j] = {value})"), count);
        }
        _ => return variable(random, in_loop),
    };
    let (left, right) = (variable(random, in_loop), variable(random, false));
    expression(format!("({} {symbol} {})", left.text, right.text), move |at, i| {
        apply((left.meaning)(at, i)?, (right.meaning)(at, i)?)
    })
}

fn comparison(random: &mut Rng, in_loop: bool) -> Expression<bool> {
    type Test = fn(&i64, &i64) -> bool;
    let tests: [(_, Test); 6] = [
        ("=", i64::eq),
        ("!=", i64::ne),
        ("!=", i64::ne),
        ("<", i64::lt),
        ("<=", i64::le),
        (">=", i64::ge),
    ];
    let ((symbol, test), left) = (tests[random.usize(..tests.len())], term(random, in_loop));
    let right = match random.i64(0..=8) {
        0 if in_loop => expression("i", |_, i| Some(i)),
        value @ 0..=4 => expression(value.to_string(), move |_, _| Some(value)),
        _ => variable(random, false),
    };
    expression(format!("{} {symbol} {}", left.text, right.text), move |at, i| {
        (left.meaning)(at, i)
            .zip((right.meaning)(at, i))
            .is_some_and(|(left, right)| test(&left, &right))
    })
}

fn global(random: &mut Rng) -> Expression<bool> {
    let next = |at: &Point, node: i64| at.x[node as usize - 1];
    match random.u8(..7) {
        0 => {
            expression("all_different(x)", |at, _| (1..=VALUES).all(|value| at.x.contains(&value)))
        }
        1 => expression("circuit(x)", move |at, _| {
            let visits = std::iter::successors(Some(next(at, 1)), |&node| Some(next(at, node)));
            visits.take(LENGTH).position(|node| node == 1) == Some(LENGTH - 1)
        }),
        2 => expression("inverse(x, x)", move |at, _| {
            (1..=VALUES).all(|node| next(at, next(at, node)) == node)
        }),
        3 => expression("increasing(x)", |at, _| at.x.is_sorted()),
        4 => expression("disjunctive([x[1], x[2]], [2, y])", |at, _| {
            at.y == 0 || (at.y > 0 && (at.x[0] + 2 <= at.x[1] || at.x[1] + at.y <= at.x[0]))
        }),
        5 => expression("cumulative(x, [2, 2, 2, 2], [1, 1, 1, 1], y)", |at, _| {
            let load =
                |time| at.x.iter().filter(|&&start| (start..start + 2).contains(&time)).count();
            (1..=VALUES).all(|time| load(time) as i64 <= at.y)
        }),
        _ => {
            let rows: Vec<_> = (0..10).map(|_| [random.i64(1..=4), random.i64(0..=4)]).collect();
            let text = format!("table([x[3], y], array2d(1..10, 1..2, {:?}))", rows.concat());
            expression(text, move |at, _| rows.contains(&[at.x[2], at.y]))
        }
    }
}

fn formula(random: &mut Rng, in_loop: bool, depth: u8) -> Expression<bool> {
    let (symbol, apply): (_, fn(bool, bool) -> bool) =
        match random.u8(if depth == 0 { 5 } else { 0 }..14) {
            0 | 1 => ("\\/", |left, right| left || right),
            2 => ("->", |left, right| !left || right),
            3 => ("<->", |left, right| left == right),
            4 => ("/\\", |left, right| left && right),
            5 => {
                let (place, value) = (random.usize(..2), random.bool());
                let text = format!("{}b[{}]", if value { "" } else { "not " }, place + 1);
                return expression(text, move |at, _| at.b[place] == value);
            }
            6 | 7 if depth == 2 && !in_loop => return global(random),
            _ => return comparison(random, in_loop),
        };
    let (left, right) = (formula(random, in_loop, depth - 1), formula(random, in_loop, depth - 1));
    expression(format!("({}) {symbol} ({})", left.text, right.text), move |at, i| {
        apply((left.meaning)(at, i), (right.meaning)(at, i))
    })
}

/// A constraint, or one round of it.
struct Part {
    /// How an explanation's line begins.
    label: String,
    meaning: Meaning<bool>,
    round: i64,
}

fn has_solution<'a>(points: &[Point], parts: impl Iterator<Item = &'a Part> + Clone) -> bool {
    points.iter().any(|point| parts.clone().all(|part| (part.meaning)(point, part.round)))
}

/// Adds constraints, one to a line, until there is no solution.
fn draw(seed: u64, points: &[Point]) -> (String, Vec<Part>) {
    let (mut random, mut lines, mut parts) =
        (Rng::with_seed(seed), vec![DECLARATIONS.to_owned()], Vec::new());
    while has_solution(points, parts.iter()) {
        let (line, in_loop, is_named) = (lines.len() + 1, random.u8(..4) == 0, random.u8(..3) == 0);
        let Expression { text, meaning } = formula(&mut random, in_loop, 2);
        let rounds = (1..=if in_loop { VALUES } else { 1 }).map(|round| {
            let index = if in_loop { format!(", i = {round}") } else { String::new() };
            let label = match is_named {
                true => format!("rule {line} (model.mzn:{line}{index})"),
                false => format!("model.mzn:{line}{index}: "),
            };
            Part { label, meaning: meaning.clone(), round }
        });
        let rounds: Vec<_> = rounds.collect();
        // Most of those that fail by themselves are left out, as their conflicts are dull.
        if has_solution(points, rounds.iter()) || random.u8(..8) == 0 {
            let name = if is_named { format!(":: \"rule {line}\"") } else { String::new() };
            let head = if in_loop { "forall (i in 1..4)" } else { "" };
            lines.push(format!("constraint {name} {head} ({text});"));
            parts.extend(rounds);
        }
    }
    (lines.join("\n"), parts)
}

#[test]
fn each_explanation_is_unsatisfiable_and_minimal() {
    let scale = std::env::var("PHAROS_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let points = points();
    for seed in 0..SEEDS * scale {
        let (model, parts) = draw(seed, &points);
        let printed = Folder::with(&[("model.mzn", &model)]).solve("--explain -p 1 model.mzn");
        let context = format!("seed {seed}:\n{model}\n{}{}", printed.output, printed.errors);
        assert_eq!(printed.status(), Some(UNSATISFIABLE), "{context}");
        assert!(!printed.output.contains("may not be minimal"), "{context}");
        let part =
            |line: &&str| parts.iter().find(|part| line.starts_with(&part.label)).expect(&context);
        let conflict: Vec<_> = printed.conflict().iter().map(part).collect();
        assert!(!has_solution(&points, conflict.iter().copied()), "{context}");
        for spared in &conflict {
            let others = conflict.iter().copied().filter(|part| part.label != spared.label);
            assert!(has_solution(&points, others), "{} is not needed: {context}", spared.label);
        }
    }
}
