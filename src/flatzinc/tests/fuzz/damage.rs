//! Damages a text token by token, which mostly leaves it to the reader to refuse.

use fastrand::Rng;

/// What the generated models lack.
pub const RARE_FORMS: &str = r#"predicate p(array [int] of var int: xs);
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

pub fn damaged(source: &str, random: &mut Rng) -> String {
    let fragments: Vec<_> = FRAGMENTS.split(' ').collect();
    let mut tokens = tokens(source);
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
