//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::kernel::device::opencl;
use crate::options::Options;

#[derive(Debug, Parser)]
#[command(name = "pharos", version, about)]
#[command(arg_required_else_help = true, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// A FlatZinc file (.fzn, or - for standard input), or a model (.mzn) and its data (.dzn, .json)
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,

    /// Data for a .mzn model, such as n=8
    #[arg(short = 'D', long = "cmdline-data", value_name = "DATA")]
    pub defines: Vec<String>,

    /// Write the FlatZinc of a .mzn model to standard output, and stop
    #[arg(long)]
    pub compile_only: bool,

    /// Search as one of the ranks that mpirun or srun has started
    #[arg(long)]
    pub mpi: bool,

    /// Search as one of the ranks that --launcher has started
    #[arg(long, hide = true)]
    pub launched: bool,

    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, PartialEq, Eq, Subcommand)]
pub enum Command {
    /// List the devices that can search
    Devices {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Add Pharos to the solvers of MiniZinc and its IDE
    Install {
        /// Write under FOLDER/share/minizinc, not in MiniZinc's folder for this user
        #[arg(long, value_name = "FOLDER")]
        prefix: Option<PathBuf>,
    },
    /// Remove what `install` wrote
    Uninstall {
        /// The prefix that was given to `install`
        #[arg(long, value_name = "FOLDER")]
        prefix: Option<PathBuf>,
    },
    /// Check MiniZinc, the installation and each device, and say how to mend them
    Doctor,
    /// Run an OpenCL driver for another Pharos process
    #[command(name = opencl::CHILD_COMMAND, hide = true)]
    ServeOpencl,
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::{ValueOrder, VariableOrder};

    fn parse(line: &str) -> Result<Cli, clap::Error> {
        Cli::try_parse_from(["pharos"].into_iter().chain(line.split(' ')))
    }

    fn options(flags: &str) -> Options {
        parse(&format!("{flags} model.fzn")).unwrap().options
    }

    #[test]
    fn no_flags_give_the_default_options() {
        assert_eq!(parse("model.fzn").unwrap().options, Options::default());
    }

    #[test]
    fn a_negative_seed_equals_its_wrapped_form() {
        assert_eq!(options("-r -1").seed, u64::MAX);
        assert_eq!(options("-r 18446744073709551615").seed, u64::MAX);
    }

    #[test]
    fn a_negative_time_limit_has_expired() {
        assert_eq!(options("-t -40").time_limit, Some(Duration::ZERO));
        assert_eq!(options("-t 1500").time_limit, Some(Duration::from_millis(1500)));
    }

    #[test]
    fn orders_go_by_the_names_of_their_annotations() {
        let chosen = options("--variable-order impact --value-order indomain_split");
        assert_eq!(chosen.variable_order, Some(VariableOrder::DomWDeg));
        assert_eq!(chosen.value_order, Some(ValueOrder::IndomainSplit));
        assert_eq!(options("--variable-order model").variable_order, None);
        assert!(parse("--variable-order widest model.fzn").is_err());
    }

    #[test]
    fn the_last_of_a_repeated_flag_wins_but_data_adds_up() {
        let cli = parse("-a -a --devices gpu --devices host -D n=8 -Dm=2 model.mzn").unwrap();
        assert_eq!(cli.options.devices, "host");
        assert_eq!(cli.defines, ["n=8", "m=2"]);
    }

    #[test]
    fn only_a_subcommand_goes_without_a_file() {
        assert_eq!(parse("devices --json").unwrap().command, Some(Command::Devices { json: true }));
        assert!(parse("-a").is_err());
    }
}
