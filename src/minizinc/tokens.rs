//! Cuts MiniZinc text into words, and nests them by their brackets. It checks nothing: the compiler
//! has accepted the text before it comes here.

use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;

#[derive(pest_derive::Parser)]
#[grammar = "minizinc/tokens.pest"]
struct Grammar;

/// A word, a symbol, a string, or a group: all from a bracket or an `if` to its counterpart.
#[derive(Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its bytes in the file.
    pub span: Range<usize>,
    /// What a group holds.
    pub inner: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    /// `None` if a bracket or a string is left open.
    pub fn all_in(text: &'a str) -> Option<Vec<Self>> {
        let pairs = Grammar::parse(Rule::file, text).ok()?;
        Some(pairs.filter(|pair| pair.as_rule() != Rule::EOI).map(Self::of).collect())
    }

    fn of(pair: Pair<'a, Rule>) -> Self {
        let (text, span) = (pair.as_str(), pair.as_span().start()..pair.as_span().end());
        Self { text, span, inner: pair.into_inner().map(Self::of).collect() }
    }

    pub fn is(&self, words: &[&str]) -> bool {
        words.contains(&self.text)
    }

    /// Whether it is a string, or a group in brackets, that begins with this character.
    pub fn opens(&self, opening: char) -> bool {
        self.text.starts_with(opening)
    }

    pub fn is_conditional(&self) -> bool {
        self.text.starts_with("if") && !self.inner.is_empty()
    }

    pub fn holds_anywhere(&self, words: &[&str]) -> bool {
        self.is(words) || self.inner.iter().any(|token| token.holds_anywhere(words))
    }
}

pub fn position(tokens: &[Token], words: &[&str]) -> Option<usize> {
    tokens.iter().position(|token| token.is(words))
}

/// The bytes from the first token to the last.
pub fn extent(tokens: &[Token]) -> Option<Range<usize>> {
    Some(tokens.first()?.span.start..tokens.last()?.span.end)
}
