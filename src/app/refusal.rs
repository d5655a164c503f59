//! Points a refusal at the model's own line. The FlatZinc only has that if it is compiled again.

use anyhow::{Error, Result, anyhow};

use super::patience::Patience;
use crate::explain::Source;
use crate::flatzinc::{self, Remark};
use crate::lower::{self, NotLinear};
use crate::minizinc::{self, Compilation, Sources};
use crate::model::Origin;

/// Leaves any other error as it is, and one whose place cannot be found.
pub fn placed(error: Error, sources: Option<&Sources>, patience: Patience) -> Error {
    if !error.is::<NotLinear>() {
        return error;
    }
    let sources = sources.cloned().or_else(minizinc::sources_of_parent);
    let traced = sources.and_then(|sources| traced(&sources, patience).ok());
    traced.flatten().unwrap_or(error)
}

fn traced(sources: &Sources, patience: Patience) -> Result<Option<Error>> {
    let mut compilation = Compilation::start_quietly(&sources.traced())?;
    if !patience.waits_for(|| compilation.is_finished())? {
        return Ok(None);
    }
    let path = compilation.flatzinc();
    let refusal = patience.runs(move || {
        let program = flatzinc::read(&path)?;
        let Err(error) = lower::lower(&program) else { return Ok(None) };
        let cause = error.downcast::<NotLinear>()?;
        let mut remarks = program.directives.remarks.iter();
        Ok(remarks.find_map(|(position, remark)| match (cause.origin, remark) {
            (Origin::Call(call), Remark::Path(path)) if call.index() == *position => {
                let name = program.constraints[*position].name;
                Some(anyhow!("{}: {name}: {cause}", Source::of(path)?))
            }
            _ => None,
        }))
    })?;
    Ok(refusal.flatten())
}
