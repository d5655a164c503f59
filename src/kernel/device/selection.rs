//! The `--devices` list.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::opencl::{self, Found};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Class {
    #[default]
    Host,
    Gpu,
    /// An OpenCL CPU runtime.
    Cpu,
    Accelerator,
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no class is hidden").get_name())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub host: bool,
    /// The OpenCL devices that were named.
    pub named: Vec<Found>,
    /// Whether to add every GPU and accelerator, should the search last.
    pub automatic: bool,
    /// The labels of devices that another process is using.
    pub withheld: Vec<String>,
}

impl Selection {
    /// OpenCL is only loaded if the list names one of its devices.
    pub fn parse(list: &str) -> Result<Self> {
        let mut selection = Self::default();
        let mut present = None;
        for name in list.split(',').map(|name| name.trim().to_lowercase()) {
            if name == "all" || list.trim().is_empty() {
                (selection.host, selection.automatic) = (true, true);
                continue;
            }
            let (class, number) = parse_name(&name)?;
            if class == Class::Host {
                ensure!(
                    number.unwrap_or(0) == 0,
                    "there is no device {name}; -p sets the host's threads"
                );
                selection.host = true;
                continue;
            }
            let matches = |found: &&Found| {
                found.class == class && number.is_none_or(|number| number == found.number)
            };
            let mut matching =
                present.get_or_insert_with(opencl::discover).iter().filter(matches).peekable();
            ensure!(
                matching.peek().is_some(),
                "there is no device {name}; `pharos devices` lists those there are"
            );
            for found in matching {
                if !selection.named.contains(found) {
                    selection.named.push(found.clone());
                }
            }
        }
        Ok(selection)
    }

    /// The OpenCL devices that may be put to some use. Asking can load the drivers.
    pub fn opencl(&self) -> Vec<Found> {
        let mut found = if self.automatic { opencl::discover() } else { self.named.clone() };
        found.retain(|found| !self.withheld.contains(&found.label()));
        found
    }

    pub fn withhold(&mut self, labels: &[String]) {
        self.named.retain(|found| !labels.contains(&found.label()));
        self.withheld.extend_from_slice(labels);
    }
}

fn parse_name(name: &str) -> Result<(Class, Option<usize>)> {
    let (class, number) =
        name.split_once(':').map_or((name, None), |(class, number)| (class, Some(number)));
    let Ok(class) = Class::from_str(class, false) else {
        bail!("--devices takes host, gpu, cpu, accelerator and all, not `{name}`");
    };
    let number = number.map(str::parse).transpose();
    Ok((
        class,
        number.with_context(|| format!("`{name}` in --devices needs a number after the colon"))?,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_list_means_the_whole_machine() {
        for list in ["", "all", " ALL "] {
            let selection = Selection::parse(list).unwrap();
            assert!(selection.host && selection.automatic && selection.named.is_empty());
        }
    }

    #[test]
    fn a_device_named_twice_is_used_once() {
        let selection = Selection::parse("cpu:0,host,cpu:0").unwrap();
        assert!(selection.host && !selection.automatic);
        assert_eq!(selection.named.len(), 1);
    }

    #[test]
    fn a_bad_or_absent_device_is_named() {
        for name in ["fpga", "gpu:x", "gpu:99", "host:1"] {
            let message = Selection::parse(&format!("host,{name}")).unwrap_err().to_string();
            assert!(message.contains(name), "{message}");
        }
    }
}
