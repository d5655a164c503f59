//! Real MPI ranks, under the `mpirun` that belongs to the build's `mpicc`.

use crate::support::{Folder, PAIRS, run};

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_one() {
    let folder = Folder::with(&[("pairs.fzn", PAIRS)]);
    for (flags, name) in [("--mpi", "--mpi"), ("--launcher mpirun", "--launcher")] {
        let cause = format!("{name} needs a build with MPI: cargo install --locked --features mpi");
        run(folder.pharos(&format!("{flags} pairs.fzn"))).assert_refused(&cause);
    }
}

#[cfg(feature = "mpi")]
mod with_mpi {
    use std::process::Command;

    use super::*;
    use crate::support::{COMPLETE, LONG_RULER, PHAROS, Printed, UNSATISFIABLE};

    const QUEENS: &str = include_str!("../counting/queens.mzn");
    const RULER: &str = include_str!("../../examples/golomb.mzn");
    const PIGEONS: &str = "array [1..9] of var 1..8: hole;
        constraint forall (one, other in 1..9 where one < other) (hole[one] != hole[other]);";

    /// Open MPI needs leave to run as root, and on more ranks than cores.
    fn run_ranks(mut command: Command) -> Printed {
        command.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        command.env("OMPI_MCA_rmaps_base_oversubscribe", "1");
        command.env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
        run(command)
    }

    fn mpirun(folder: &Folder, arguments: &str) -> Printed {
        let mut command = folder.command("mpirun", "-n 3");
        command.arg(PHAROS).args("--mpi --devices host -p 1".split(' ')).args(arguments.split(' '));
        run_ranks(command)
    }

    fn launch(folder: &Folder, launcher: &str, arguments: &str) -> Printed {
        let mut command = folder.pharos(arguments);
        command.args(["--launcher", launcher]);
        run_ranks(command)
    }

    #[test]
    fn three_ranks_count_prove_and_refute() {
        let ruler = RULER.replace("marks = 9", "marks = 8");
        let folder = Folder::with(&[
            ("queens.mzn", QUEENS),
            ("ruler.mzn", &ruler),
            ("pigeons.mzn", PIGEONS),
        ]);
        let count = mpirun(&folder, "--count -s queens.mzn -D n=12").success();
        assert_eq!((count.statistic("solutions"), count.status()), (14200.0, Some(COMPLETE)));
        assert!(count.statistic("rank1Nodes") + count.statistic("rank2Nodes") > 0.0, "{count:#?}");
        let ruler = mpirun(&folder, "ruler.mzn").success();
        assert!(ruler.output.contains("length 34") && ruler.status() == Some(COMPLETE));
        assert_eq!(mpirun(&folder, "pigeons.mzn").success().status(), Some(UNSATISFIABLE));

        let missing = mpirun(&folder, "missing.fzn");
        assert_eq!(missing.errors.matches("cannot read missing.fzn").count(), 1, "{missing:#?}");
        assert_ne!(missing.code, Some(0));
    }

    #[test]
    fn a_launcher_starts_ranks_that_stop_in_time() {
        let folder = Folder::with(&[("pairs.fzn", PAIRS), ("ruler.mzn", LONG_RULER)]);
        let list = launch(&folder, "mpirun -n '2'", "-a pairs.fzn").success();
        assert_eq!((list.solutions().len(), list.status()), (6, Some(COMPLETE)));
        let stopped = launch(&folder, "mpirun -n 2", "-t 2000 ruler.mzn").success();
        assert_ne!(stopped.status(), Some(COMPLETE));
    }

    #[test]
    fn a_count_resumes_on_another_number_of_ranks() {
        let folder = Folder::with(&[("queens.mzn", QUEENS)]);
        folder.write("queens.fzn", folder.solve("--compile-only queens.mzn -D n=12").output);
        let leg = |number: u32| {
            let limit = 400 << (number / 2);
            let flags = format!("--checkpoint saved --count --devices host -p 1 -t {limit}");
            let launcher = format!("mpirun -n {}", [3, 2, 1][number as usize % 3]);
            launch(&folder, &launcher, &format!("{flags} queens.fzn")).success()
        };
        let last = (0..).map(leg).find(|printed| printed.status() == Some(COMPLETE)).unwrap();
        assert_eq!(last.statistic("solutions"), 14200.0);
    }

    /// Each rank's shell signals it after the first save, when MPI may have taken over the signal.
    #[cfg(unix)]
    #[test]
    fn a_signal_stops_and_saves_a_count() {
        let folder = Folder::with(&[("queens.mzn", QUEENS)]);
        let flags = "--count --checkpoint saved --checkpoint-interval 0.01 queens.mzn -D n=12";
        let signal = r#"(until [ -e saved ]; do sleep 0.01; done; kill -s USR1 $$) & exec "$@""#;
        let mut command = folder.command("mpirun", "-n 2 sh -c");
        command.args([signal, "sh", PHAROS]).args("--mpi --devices host -p 1".split(' '));
        command.args(flags.split(' '));
        assert_ne!(run_ranks(command).success().status(), Some(COMPLETE));
        let count = mpirun(&folder, flags).success();
        assert_eq!((count.statistic("solutions"), count.status()), (14200.0, Some(COMPLETE)));
    }

    #[test]
    fn ranks_that_cannot_see_each_other_are_refused() {
        let folder = Folder::with(&[("pairs.fzn", PAIRS)]);
        let mut command = folder.pharos("--mpi pairs.fzn");
        command.env("SLURM_STEP_NUM_TASKS", "2");
        run_ranks(command).assert_refused("the ranks cannot see each other");
    }

    #[test]
    fn a_launchers_text_never_reaches_a_shell() {
        let folder = Folder::with(&[("pairs.fzn", PAIRS)]);
        let echoed = launch(&folder, "echo $HOME; 'two  words' > file", "pairs.fzn").success();
        assert!(echoed.output.starts_with("$HOME; two  words > file /"), "{echoed:#?}");
        launch(&folder, "mpirun 'open", "pairs.fzn").assert_refused("missing closing quote");
        launch(&folder, "no-launcher -n 2", "pairs.fzn").assert_refused("cannot run no-launcher");
        launch(&folder, "false", "pairs.fzn").assert_refused("false failed");
    }
}
