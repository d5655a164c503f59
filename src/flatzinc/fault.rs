//! What is wrong with a file, and where.

/// An error at a piece of the source text. Its line and column are worked out only if it is shown.
#[derive(Debug)]
pub struct Fault<'a> {
    /// A slice of the source that starts at the offending word.
    pub at: &'a str,
    pub message: String,
}

pub type Result<'a, T> = std::result::Result<T, Fault<'a>>;

/// Returns a [`Fault`] at a slice of the source, with a formatted message.
macro_rules! refuse {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::flatzinc::fault::Fault { at: $at, message: format!($($message)+) })
    };
}
pub(super) use refuse;

impl Fault<'_> {
    /// The line and column in `source`, both from 1.
    pub fn position(&self, source: &str) -> (usize, usize) {
        let before = &source[..self.at.as_ptr().addr() - source.as_ptr().addr()];
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        (newlines(before) + 1, column + 1)
    }
}

pub fn newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// The word or symbol that `text` starts with, short enough to quote in a message.
pub fn first_word(text: &str) -> String {
    const LONGEST: usize = 80;
    let letters = text.chars().take_while(|&letter| letter.is_alphanumeric() || letter == '_');
    let length = letters.take(LONGEST).count().max(1);
    text.chars().take(length).flat_map(char::escape_debug).collect()
}
