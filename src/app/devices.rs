//! `pharos devices`.

use std::io::Write;
use std::num::NonZero;
use std::thread;

use anyhow::Result;
use serde_json::json;

use crate::kernel::device::{Class, opencl};
use crate::portfolio::HOST;

const MEBIBYTE: usize = 1 << 20;

pub fn list(as_json: bool, output: &mut impl Write) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let found = opencl::discover();
    if as_json {
        let host = json!({ "device": HOST, "name": "CPU threads", "computeUnits": cores, "wideValues": true, "default": true });
        let others = found.iter().map(|found| {
            json!({
                "device": found.label(),
                "name": found.name,
                "platform": found.platform,
                "computeUnits": found.compute_units,
                "memoryBytes": found.memory_bytes,
                "wideValues": found.wide,
                "default": found.class != Class::Cpu,
            })
        });
        let all: Vec<_> = [host].into_iter().chain(others).collect();
        return Ok(writeln!(output, "{:#}", json!(all))?);
    }
    writeln!(output, "{HOST:15}{cores} CPU threads")?;
    for found in found {
        let (units, memory) = (found.compute_units, found.memory_bytes / MEBIBYTE);
        let note = if found.class == Class::Cpu { "; used only when named" } else { "" };
        writeln!(
            output,
            "{:15}{} ({}), {units} compute units, {memory} MiB{note}",
            found.label(),
            found.name,
            found.platform
        )?;
    }
    Ok(())
}
