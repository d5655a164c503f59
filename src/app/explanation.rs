//! Says why a model has no solution, in comments, which MiniZinc and its IDE pass on.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::patience::Patience;
use crate::explain::{self, Conflict, Parts};
use crate::flatzinc::{self, Program};
use crate::minizinc::{self, Compilation, Division, Sources};
use crate::options::Options;

const STOPPED: &str = "% The run was stopped before any constraint could be ruled out.\n";
const NO_CONFLICT: &str = "% No conflict could be found among the constraints.\n";
const FOUND_BY_COMPILER: &str = "% The compiler found the conflict; its warning says where.\n";
const DOMAINS_ARE_GIVEN: &str =
    "% This takes the domains in the FlatZinc as given, and the compiler may have narrowed them.\n";

/// How far the search for a conflict got.
enum Finding {
    /// The labels of its parts.
    Conflict {
        labels: Vec<String>,
        is_minimal: bool,
    },
    None,
    Stopped,
}

/// MiniZinc's line with the assumptions that conflict; empty if `program` makes none.
pub fn core(program: &Arc<Program>, options: &Options, patience: Patience) -> Result<String> {
    let parts = Parts::of_assumptions(program);
    if parts.is_empty() {
        return Ok(String::new());
    }
    let (all, program) = (parts.iter().map(|part| part.label.clone()).collect(), program.clone());
    let labels = match search(options, patience, move || Ok((program, parts)))? {
        Finding::Conflict { labels, .. } => labels,
        Finding::None | Finding::Stopped => all,
    };
    Ok(format!("%%%mzn-core: [{}]\n", labels.join(", ")))
}

/// Explains the model in `sources` if it can, and else the `program` that was compiled from it.
pub fn conflict(
    program: &Arc<Program>,
    sources: Option<Sources>,
    options: &Options,
    patience: Patience,
) -> Result<String> {
    if let Some(sources) = sources.or_else(minizinc::sources_of_parent) {
        match among_switches(&sources, options, patience) {
            Ok(Finding::None) => {}
            Ok(finding) => return Ok(comments(&finding)),
            Err(error) => log::warn!(
                "explaining the FlatZinc, as the constraints cannot be compiled apart: {error:#}"
            ),
        }
        match among_traced_calls(&sources, options, patience) {
            Ok(Finding::None) => {}
            Ok(finding) => return Ok(comments_on_calls(&finding)),
            Err(error) => log::info!("explain: {error:#}"),
        }
    }
    let has_failed = program.variables.is_empty() && program.constraints.len() == 1;
    if has_failed {
        return Ok(FOUND_BY_COMPILER.into());
    }
    let program = program.clone();
    let finding =
        search(options, patience, move || Ok((program.clone(), Parts::of_calls(&program))))?;
    Ok(comments_on_calls(&finding))
}

fn among_switches(sources: &Sources, options: &Options, patience: Patience) -> Result<Finding> {
    let divided = |division| {
        let folder = TempDir::with_prefix("pharos-").context("cannot make a temporary folder")?;
        let (switched, sites) = minizinc::write_switched(sources, division, folder.path())?;
        in_compiled(&switched, options, patience, move |program| {
            if let Some(call) = explain::partial_call(program) {
                bail!("{} is undefined for some values of its argument", call.name);
            }
            Ok(Parts::of_switches(program, &sites))
        })
    };
    match divided(Division::Fine)? {
        // The fault may lie in a loop's range or a `let`, around the switches.
        Finding::Conflict { labels, .. } if labels.is_empty() => divided(Division::Wary),
        finding => Ok(finding),
    }
}

fn among_traced_calls(sources: &Sources, options: &Options, patience: Patience) -> Result<Finding> {
    in_compiled(&sources.traced(), options, patience, |program| {
        // It then leaves no variable, and nothing to trace.
        ensure!(!program.variables.is_empty(), "the compiler found the conflict");
        Ok(Parts::of_calls(program))
    })
}

fn in_compiled(
    sources: &Sources,
    options: &Options,
    patience: Patience,
    parts: impl FnOnce(&Program) -> Result<Parts> + Send + 'static,
) -> Result<Finding> {
    let mut compilation = Compilation::start_quietly(sources)?;
    if !patience.waits_for(|| compilation.is_finished())? {
        return Ok(Finding::Stopped);
    }
    let path: Box<Path> = compilation.flatzinc().into();
    search(options, patience, move || {
        let program = flatzinc::read(&path)?;
        let parts = parts(&program)?;
        Ok((Arc::new(program), parts))
    })
}

fn search(
    options: &Options,
    patience: Patience,
    problem: impl FnOnce() -> Result<(Arc<Program>, Parts)> + Send + 'static,
) -> Result<Finding> {
    let smallest = Arc::new(Mutex::new(None));
    let (options, shared) = (options.clone(), smallest.clone());
    let finished = patience.runs(move || {
        let (program, parts) = problem()?;
        explain::minimise(&program, &parts, &options, |Conflict { parts: found, is_minimal }| {
            let labels = found.iter().map(|&part| parts[part].label.clone()).collect();
            *shared.lock().expect("nothing panics while holding this") =
                Some(Finding::Conflict { labels, is_minimal });
        });
        Ok(())
    })?;
    let smallest = smallest.lock().expect("nothing panics while holding this").take();
    Ok(smallest.unwrap_or(if finished.is_some() { Finding::None } else { Finding::Stopped }))
}

fn comments(finding: &Finding) -> String {
    let (labels, is_minimal) = match finding {
        Finding::Conflict { labels, is_minimal } => (labels, is_minimal),
        Finding::None => return NO_CONFLICT.into(),
        Finding::Stopped => return STOPPED.into(),
    };
    let heading = match (labels.len(), is_minimal) {
        (0, _) => "The declarations conflict by themselves, without any constraint.".into(),
        (1, true) => "This constraint cannot hold:".into(),
        (1, false) => "This constraint leaves no solution, but the set may not be minimal:".into(),
        (count, true) => {
            format!("These {count} constraints conflict, and each one is needed for that:")
        }
        (count, false) => {
            format!("These {count} constraints conflict, but the set may not be minimal:")
        }
    };
    let lines =
        labels.iter().map(|label| format!("%   {}\n", label.replace(char::is_control, " ")));
    format!("% {heading}\n") + &lines.collect::<String>()
}

fn comments_on_calls(finding: &Finding) -> String {
    comments(finding)
        + if matches!(finding, Finding::Conflict { .. }) { DOMAINS_ARE_GIVEN } else { "" }
}
