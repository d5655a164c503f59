//! Pharos's dealings with MiniZinc: being one of its solvers, and running it on `.mzn` input.

mod child;
mod compilation;
mod configuration;
mod driver;
mod formatter;
mod input;
mod install;
mod plugin;
mod registration;
mod switched;
mod switches;
mod tokens;
mod tools;

pub use child::Process;
pub use compilation::Compilation;
pub use driver::sources_of_parent;
pub use formatter::Formatter;
pub use input::{Input, Sources};
pub use install::{install, uninstall};
pub use registration::{Registration, version};
pub use switched::write_switched;
pub use switches::{Division, Site};
pub use tools::{INSTALL_ADVICE, find_driver};
