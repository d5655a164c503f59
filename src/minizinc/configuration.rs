//! The solver configuration (`.msc`), which tells MiniZinc and its IDE how to run Pharos.
//!
//! Its flags are read from the command line's definition. It keeps to the keys that MiniZinc 2.6,
//! MiniZinc 2.10 and the Python package all accept: each rejects a file with one it does not know.

use std::any::TypeId;

use clap::{Arg, Args, Command};
use serde_json::json;

use crate::options::Options;

/// `--solver pharos` matches the last part of this.
pub const SOLVER_ID: &str = "org.pharos-solver.pharos";

/// The text of a configuration. A relative path starts at the folder that holds the file.
pub fn configuration(executable: &str, library: &str) -> String {
    let options = Options::augment_args(Command::new("pharos"));
    let standard_flags = options.get_arguments().filter_map(Arg::get_short);
    let extra_flags = options.get_arguments().filter(|flag| flag.get_short().is_none());
    let configuration = json!({
        "id": SOLVER_ID,
        "name": "Pharos",
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "executable": executable,
        "mznlib": library,
        "supportsFzn": true,
        "tags": ["cp", "int", "float", "set", "gpu", "opencl"],
        "stdFlags": standard_flags.map(|letter| format!("-{letter}")).collect::<Vec<_>>(),
        "extraFlags": extra_flags.map(extra_flag).collect::<Vec<_>>(),
    });
    format!("{configuration:#}\n")
}

/// A second solver, which is given the model itself and runs `--explain` on it. MiniZinc starts no
/// other kind once its compiler has found a conflict.
pub fn explaining_configuration(executable: &str) -> String {
    let data_flag = |name| [name, "Data for the model, such as n=8", "string", ""];
    let configuration = json!({
        "id": format!("{SOLVER_ID}-explain"),
        "name": "Pharos explain",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Says why a model has no solution, even if the compiler finds the conflict",
        "executable": [executable, "--explain"],
        "supportsFzn": false,
        "supportsMzn": true,
        "stdFlags": ["-a", "-i", "-f", "-p", "-s", "-v"],
        "extraFlags": [data_flag("-D"), data_flag("--cmdline-data")],
    });
    format!("{configuration:#}\n")
}

/// A flag's name, help, type and default.
fn extra_flag(flag: &Arg) -> [String; 4] {
    let name = flag.get_long().expect("an option has a short name or a long one");
    let help = flag.get_help().expect("every option is documented");
    let default = flag.get_default_values().first().map_or("false".into(), |v| v.to_string_lossy());
    [format!("--{name}"), help.to_string(), flag_type(flag), default.into_owned()]
}

/// The type decides which control the IDE shows: a switch, a list, a spin box or a text field.
fn flag_type(flag: &Arg) -> String {
    let values = flag.get_possible_values();
    let choices: Vec<&str> = values.iter().map(|value| value.get_name()).collect();
    if !flag.get_action().takes_values() {
        "bool".into()
    } else if !choices.is_empty() {
        format!("opt:{}", choices.join(":"))
    } else if flag.get_value_parser().type_id() == TypeId::of::<usize>() {
        format!("int:0:{}", i32::MAX)
    } else if flag.get_value_parser().type_id() == TypeId::of::<f64>() {
        "float".into()
    } else {
        "string".into()
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn the_checkouts_configuration_is_up_to_date() {
        let wanted = configuration("../target/release/pharos", "../share/minizinc/pharos");
        let found = include_str!("../../msc/pharos.msc");
        assert!(found == wanted, "msc/pharos.msc should be:\n{wanted}");
    }

    #[test]
    fn sending_every_default_changes_nothing() {
        let configuration: serde_json::Value =
            serde_json::from_str(&configuration("", "")).unwrap();
        let flags: Vec<[String; 4]> =
            serde_json::from_value(configuration["extraFlags"].clone()).unwrap();
        let mut line = vec!["pharos".to_owned(), "model.fzn".to_owned()];
        for [name, _, kind, default] in flags {
            match kind.as_str() {
                "bool" => assert_eq!(default, "false", "{name}"),
                _ => line.extend([name, default]),
            }
        }
        assert_eq!(Cli::parse_from(line).options, Options::default());
    }
}
