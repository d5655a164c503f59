//! Before a run: the members compare their versions, and the root divides the machines among them.
//!
//! Every version of Pharos must keep the first step. A follower sends the root two messages, the
//! first its version as text, and leaves if the answer is empty.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::message::{decode, encode};
use super::transport::Transport;
use crate::kernel::device::{Class, Selection};
use crate::options::Options;
use crate::place::{Member, Place};

/// What one member sees of its machine, and may use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Machine {
    host: String,
    /// The cores that the launcher has bound it to, and how many its quota lets it keep busy.
    cores: Vec<usize>,
    parallelism: usize,
    /// Its host threads, if the user has said.
    threads: Option<usize>,
    cards: Vec<Card>,
    /// Whether it searches on an OpenCL CPU device, which members can share.
    has_cpu_device: bool,
}

/// A GPU or an accelerator.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Card {
    label: String,
    /// The same for all members on a machine. A launcher can show each of them another `gpu:0`.
    identity: String,
}

impl Machine {
    pub fn survey(options: &Options) -> Result<Self> {
        let devices = Selection::parse(&options.devices)?;
        let cards = devices.opencl().into_iter().filter(|found| found.class != Class::Cpu);
        let cards = cards.map(|found| Card {
            label: found.label(),
            identity: found.slot.map_or_else(|| found.label(), |slot| format!("{slot:?}")),
        });
        let cores = core_affinity::get_core_ids().unwrap_or_default();
        Ok(Self {
            host: sysinfo::System::host_name().unwrap_or_default(),
            cores: cores.into_iter().map(|core| core.id).collect(),
            parallelism: thread::available_parallelism().map_or(1, NonZero::get),
            threads: if devices.host {
                NonZero::new(options.threads).map(NonZero::get)
            } else {
                Some(0)
            },
            cards: cards.collect(),
            has_cpu_device: devices.named.iter().any(|found| found.class == Class::Cpu),
        })
    }
}

/// Every member calls this. If the run is refused, the root gets the error and the others `None`.
pub fn take(
    transport: &mut dyn Transport,
    version: &str,
    machine: Result<Machine>,
) -> Result<Option<Place>> {
    let machine = machine.map_err(|error| format!("{error:#}"));
    if transport.own() != Member::ROOT {
        transport.send(Member::ROOT, version.as_bytes().into());
        transport.send(Member::ROOT, encode(&machine));
        return Ok(decode(&transport.wait_for(Member::ROOT)));
    }
    let followers = (1..transport.members()).map(Member);
    let mut machines = vec![machine.map_err(|reason| anyhow!(reason))];
    machines.extend(followers.clone().map(|member| hear(transport, member, version)));
    let places = machines.into_iter().collect::<Result<Vec<_>>>().and_then(|all| divide(&all));
    for member in followers {
        let answer = places.as_ref().map(|places| encode(&places[member.0]));
        transport.send(member, answer.unwrap_or_default());
    }
    Ok(places?.into_iter().next())
}

fn hear(transport: &mut dyn Transport, member: Member, version: &str) -> Result<Machine> {
    let (theirs, machine) = (transport.wait_for(member), transport.wait_for(member));
    ensure!(
        theirs == version.as_bytes(),
        "{member} runs Pharos {}, and {} runs {version}; all must run the same version",
        theirs.escape_ascii(),
        Member::ROOT
    );
    decode::<Result<Machine, String>>(&machine)
        .with_context(|| format!("{member} runs another build of Pharos"))?
        .map_err(|reason| anyhow!("{member}: {reason}"))
}

fn divide(machines: &[Machine]) -> Result<Vec<Place>> {
    let (threads, withheld) = (divide_cores(machines), divide_cards(machines));
    let (threads_in_all, mut before) = (threads.iter().sum(), 0);
    let place = |(number, (threads, withheld)): (usize, (usize, Vec<_>))| {
        let (member, machine) = (Member(number), &machines[number]);
        ensure!(
            threads > 0 || machine.has_cpu_device || withheld.len() < machine.cards.len(),
            "{member} has no device, as {} has more ranks than GPUs; start fewer, or add host to \
             --devices",
            machine.host
        );
        before += threads;
        Ok(Place { member, threads: before - threads..before, threads_in_all, withheld })
    };
    threads.into_iter().zip(withheld).enumerate().map(place).collect()
}

/// The members that are bound to the same cores split them evenly. Each gets a thread at least.
fn divide_cores(machines: &[Machine]) -> Vec<usize> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (number, machine) in machines.iter().enumerate().filter(|each| each.1.threads.is_none()) {
        groups.entry((&machine.host, &machine.cores)).or_default().push(number);
    }
    let mut threads: Vec<_> = machines.iter().map(|machine| machine.threads.unwrap_or(0)).collect();
    for group in groups.values() {
        for (position, &number) in group.iter().enumerate() {
            let cores = machines[number].parallelism;
            threads[number] = cores.saturating_sub(position).div_ceil(group.len()).max(1);
        }
    }
    threads
}

/// Each card goes to one of the members that see it, the one with the fewest so far. Returns the
/// labels of those that each member must leave alone.
fn divide_cards(machines: &[Machine]) -> Vec<Vec<String>> {
    let mut claims = BTreeMap::<_, Vec<(usize, &String)>>::new();
    for (number, machine) in machines.iter().enumerate() {
        for Card { label, identity } in &machine.cards {
            claims.entry((&machine.host, identity)).or_default().push((number, label));
        }
    }
    let mut claims = Vec::from_iter(claims.into_values());
    claims.sort_by_key(Vec::len);
    let (mut owned, mut withheld) = (vec![0; machines.len()], vec![Vec::new(); machines.len()]);
    for mut claimants in claims {
        claimants.sort_by_key(|&(number, _)| owned[number]);
        owned[claimants[0].0] += 1;
        claimants[1..].iter().for_each(|&(number, label)| withheld[number].push(label.clone()));
    }
    withheld
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its cards are named by one letter each.
    fn machine(host: &str, cores: std::ops::Range<usize>, cards: &str) -> Machine {
        let card = |(number, letter): (usize, char)| Card {
            label: format!("gpu:{number}"),
            identity: letter.into(),
        };
        Machine {
            host: host.into(),
            parallelism: cores.len(),
            cores: cores.collect(),
            cards: cards.chars().enumerate().map(card).collect(),
            ..Machine::default()
        }
    }

    #[test]
    fn members_split_the_cores_that_they_have_in_common() {
        let unbound = machine("first", 0..8, "");
        let chosen = Machine { threads: Some(5), ..unbound.clone() };
        let [left, right] = [0..4, 4..8].map(|cores| machine("second", cores, ""));
        let small = machine("third", 0..1, "");
        let machines =
            [&unbound, &left, &unbound, &right, &unbound, &right, &chosen, &small, &small];
        let places = divide(&machines.map(Machine::clone)).unwrap();
        let threads = Vec::from_iter(places.iter().map(|place| place.threads.clone()));
        assert_eq!(threads, [0..3, 3..7, 7..10, 10..12, 12..14, 14..16, 16..21, 21..22, 22..23]);
        assert!(places.iter().all(|place| place.threads_in_all == 23));
    }

    #[test]
    fn each_card_goes_to_one_member() {
        let withheld = |members: &[(&str, &str)]| {
            let machines = Vec::from_iter(members.iter().map(|each| machine(each.0, 0..8, each.1)));
            Vec::from_iter(divide(&machines).unwrap().iter().map(|place| place.withheld.join(",")))
        };
        assert_eq!(withheld(&[("one", "ABC"), ("one", "ABC")]), ["gpu:1", "gpu:0,gpu:2"]);
        assert_eq!(withheld(&[("one", "A"), ("one", "A"), ("two", "A")]), ["", "gpu:0", ""]);
        // As when Slurm shows each task its own.
        assert_eq!(withheld(&[("one", "A"), ("one", "B")]), ["", ""]);
        assert_eq!(withheld(&[("one", "AB"), ("one", "B")]), ["gpu:1", ""]);
    }

    #[test]
    fn a_member_that_is_left_without_a_device_is_named() {
        let machine = Machine { threads: Some(0), ..machine("node7", 0..8, "A") };
        let error = divide(&[machine.clone(), machine]).unwrap_err().to_string();
        assert!(error.starts_with("rank 1 has no device, as node7 has more ranks"), "{error}");
    }
}
