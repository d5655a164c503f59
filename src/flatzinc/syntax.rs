//! Cuts the text into items, and explains text that is not FlatZinc.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::fault::{Fault, Result, first_word, refuse};
use super::limits::MAX_NESTING;

#[derive(pest_derive::Parser)]
#[grammar = "flatzinc/grammar.pest"]
struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;
pub type Pairs<'a> = pest::iterators::Pairs<'a, Rule>;

/// Enough to spread the cost of starting pest, and little enough for its tokens to stay in the cache.
pub const BATCH_BYTES: usize = 4096;

/// One or more items from the start of `text`, or `Rule::EOI` if there is none.
pub fn first_items(text: &str) -> Result<'_, Pairs<'_>> {
    // A batch ends before an item that is cut short or wrong, which is then read on its own.
    let window = &text.as_bytes()[..text.len().min(BATCH_BYTES)];
    let end = memchr::memrchr(b';', window).map_or(0, |last| last + 1);
    match Grammar::parse(Rule::batch, &text[..end]) {
        Ok(items) if !items.is_empty() => Ok(items),
        _ => Grammar::parse(Rule::item, text).map_err(|error| explain(text, &error)),
    }
}

/// The next pair, where the grammar promises one.
pub fn required<'a>(pairs: &mut Pairs<'a>) -> Pair<'a> {
    pairs.next().expect("the grammar requires this part")
}

/// The next pair, if it is of the given rule.
pub fn optional<'a>(pairs: &mut Pairs<'a>, rule: Rule) -> Option<Pair<'a>> {
    pairs.peek().filter(|pair| pair.as_rule() == rule).and_then(|_| pairs.next())
}

/// The items of a `plain_list` or `plain_set`.
pub fn plain_items(text: &str) -> impl Iterator<Item = &str> {
    text[1..text.len() - 1].split([',']).map(str::trim_start)
}

/// Refuses an annotation that nests too deeply for a recursive walk.
pub fn check_nesting<'a>(annotation: &Pair<'a>) -> Result<'a, ()> {
    fn fits(pair: Pair<'_>, depth: usize) -> bool {
        let depth = depth + usize::from(matches!(pair.as_rule(), Rule::arguments | Rule::list));
        depth <= MAX_NESTING && pair.into_inner().all(|inner| fits(inner, depth))
    }
    // Each level takes two brackets, so nearly all annotations are too short to need the walk.
    if annotation.as_str().len() > 2 * MAX_NESTING && !fits(annotation.clone(), 0) {
        refuse!(annotation.as_str(), "{}", too_deep());
    }
    Ok(())
}

fn too_deep() -> String {
    format!("brackets are nested deeper than the limit of {MAX_NESTING}")
}

fn explain<'a>(text: &'a str, error: &Error<Rule>) -> Fault<'a> {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let at = &text[offset..];
    let word = first_word(at);
    let message = match &error.variant {
        // Pest's own guard against running out of stack.
        ErrorVariant::CustomError { .. } => too_deep(),
        _ if at.is_empty() => "the file ends inside an item: it may be truncated".to_owned(),
        _ if !at.contains(';') => format!("no `;` follows `{word}`: the file may be truncated"),
        ErrorVariant::ParsingError { positives, .. } if positives.contains(&Rule::no_semicolon) => {
            format!("expected `;` before `{word}`")
        }
        ErrorVariant::ParsingError { .. } => format!("syntax error at `{word}`"),
    };
    Fault { at, message }
}

/// What to tell the user if `text`, which starts with an item that was refused, is another language.
pub fn other_language(text: &str) -> Option<&'static str> {
    const SAMPLE_CHARACTERS: usize = 10_000;
    let sample: String = text.chars().take(SAMPLE_CHARACTERS).collect();
    let languages = [
        (
            Rule::json,
            "this is JSON; Pharos reads FlatZinc as text, and JSON data only with a model",
        ),
        (Rule::data, "this looks like a data (.dzn) file; give it together with its model (.mzn)"),
        (
            Rule::minizinc,
            "this looks like MiniZinc, not FlatZinc; give it a name that ends in .mzn",
        ),
    ];
    let language = languages.into_iter().find(|&(rule, _)| Grammar::parse(rule, &sample).is_ok());
    language.map(|(_, advice)| advice)
}
