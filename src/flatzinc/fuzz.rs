//! Feeds the reader damaged FlatZinc. `PHAROS_FUZZ_ROUNDS` sets the number of texts.

use fastrand::Rng;

use super::{Assignment, Program, Type, Value, parse};
use crate::harness::{self, Size};
use crate::verify;

const DEFAULT_ROUNDS: u64 = 20_000;

/// What the generated models lack.
const RARE_FORMS: &str = r#"predicate p(array [int] of var int: xs);
float: f = 1.5e-3; array [1..2] of float: fs = [f, -0.0]; set of int: holes = -infinity..3 union {7,9};
array [1..2] of var 0o1..0xA: xs :: output_array([0..1]); % a comment
var set of 1..3: s :: output_var = {1,3}; var int: y :: note("a\"b", [fs[1], {1.0}]) = xs[2];
array [1..2] of var set of 1..5: sets :: output_array([1..1,1..2]) = [s, 2..3];
constraint set_in_reif(y, holes, true) :: domain; constraint set_lt(s, holes);
solve :: seq_search([int_search(xs, first_fail, indomain_min)]) minimize xs[1];"#;

const FRAGMENTS: &str = "[ ] ( ) { } , ; : :: .. = - % \" \\ \n é [] {} 0 -1 1..0 1.5 0x 99999 x0 a0 \
    true var array set of int bool float union infinity -infinity output_var solve constraint _reif \
    9223372036854775807 -9223372036854775808 99999999999999999999";

/// Words, numbers and single symbols.
fn tokens(text: &str) -> Vec<&str> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let pieces = text.split_inclusive(move |character| !is_letter(character)).flat_map(|piece| {
        let (word, symbol) =
            piece.split_at(piece.len() - piece.trim_start_matches(is_letter).len());
        [word, symbol]
    });
    pieces.filter(|token| !token.is_empty()).collect()
}

fn damaged(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let source = if random.bool() { harness::mixed(seed, Size::Small) } else { RARE_FORMS.into() };
    let fragments: Vec<_> = FRAGMENTS.split(' ').collect();
    let mut tokens = tokens(&source);
    for _ in 0..random.usize(1..=3) {
        let (here, there) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        let fragment = fragments[random.usize(..fragments.len())];
        match random.u8(..6) {
            0 => tokens[here] = "",
            1 => tokens[here] = tokens[there],
            2 => tokens.insert(here, fragment),
            3 => tokens[here..].iter_mut().take(random.usize(..12)).for_each(|token| *token = ""),
            _ => tokens[here] = fragment,
        }
    }
    tokens.concat()
}

/// Later stages index what the reader accepts without checks of their own.
fn exercise(program: &Program) {
    let values = program.variables.iter().map(|variable| match variable.kind {
        Type::Set => Value::Set(variable.domain.clone()),
        Type::Bool | Type::Int => Value::Int(variable.domain.bounds().0),
    });
    let assignment = Assignment(values.collect());
    let broken = program.constraints.iter().filter(|call| !verify::holds(call, &assignment));
    assert!(broken.count() == 0 || verify::check(program, &assignment).is_err());
    assert_eq!(program.format_solution(&assignment).lines().count(), program.outputs.len());
}

#[test]
fn damaged_text_is_read_or_refused_with_a_place() {
    let rounds = std::env::var("PHAROS_FUZZ_ROUNDS")
        .map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().expect("a number of rounds"));
    exercise(&parse("fuzz", RARE_FORMS).unwrap());
    for seed in 0..rounds {
        let text = damaged(seed);
        let outcome = std::panic::catch_unwind(|| match parse("fuzz", &text) {
            Ok(program) => exercise(&program),
            Err(error) => {
                let line: usize = error.to_string().split(':').nth(1).unwrap().parse().unwrap();
                assert!((1..=text.lines().count() + 1).contains(&line));
            }
        });
        assert!(outcome.is_ok(), "seed {seed}:\n{text}");
    }
}
