//! Sizes beyond which input is refused before it can exhaust the stack or the memory.
//!
//! The largest MiniZinc Challenge instances stay well below each of them.

/// Brackets inside brackets. Only annotations nest.
pub const MAX_NESTING: usize = 64;

/// Variables in a program. A set variable counts once for each value in its universe.
pub const MAX_VARIABLES: u64 = 10_000_000;

/// Items in one array, and so cells in one table.
pub const MAX_ARRAY_LENGTH: usize = 50_000_000;

/// Values in a set variable's universe, or in a set that is printed.
pub const MAX_SET_UNIVERSE: u64 = 1_000_000;

/// Ranges that one array's element domain may copy into its variables.
pub const MAX_COPIED_RANGES: usize = 50_000_000;
