//! Moves bounds along chains of short inequalities, each bound once.
//!
//! The engine handles events in the order in which they arise. From scratch, on `a < b < c < ...`,
//! that lowers each upper bound once for every link after it.

use super::Stepper;
use crate::kernel::layout;
use crate::model::{Constraint, Linear, Model, Relation, Term, View};

/// As in `start + length <= next_start`.
const MOST_TERMS: usize = 3;

fn slot_of(term: &Term) -> usize {
    layout::View::from(term.view).bound as usize
}

/// Takes the bounds in topological order (Kahn, 1962), and leaves those on or after a cycle to the
/// engine. It writes without events, so every propagator must run afterwards.
pub fn tighten(model: &Model, stepper: &mut Stepper) {
    let links = model.constraints.iter().filter_map(|constraint| match constraint {
        Constraint::Linear(link @ Linear { guard: View::TRUE, relation: Relation::AtMost, .. }) => {
            (link.terms.len() <= MOST_TERMS).then_some(link)
        }
        _ => None,
    });
    // A term's lower bound moves the upper bounds of the others.
    let mut readers: Vec<(usize, &Linear)> = Vec::new();
    let mut unread = vec![0; 2 * model.domains.len()];
    for link in links {
        readers.extend(link.terms.iter().map(|term| (slot_of(term), link)));
        link.terms.iter().for_each(|term| unread[slot_of(term) ^ 1] += link.terms.len() - 1);
    }
    readers.sort_by_key(|&(slot, _)| slot);
    let mut ready: Vec<_> = (0..unread.len()).filter(|&slot| unread[slot] == 0).collect();
    while let Some(slot) = ready.pop() {
        let own = &readers[readers.partition_point(|reader| reader.0 < slot)..];
        for (_, link) in own.iter().take_while(|reader| reader.0 == slot) {
            enforce(link, &mut stepper.memory);
            for moved in link.terms.iter().map(slot_of).filter(|&other| other != slot) {
                unread[moved ^ 1] -= 1;
                if unread[moved ^ 1] == 0 {
                    ready.push(moved ^ 1);
                }
            }
        }
    }
}

/// A link that cannot hold is left for the engine to fail on, so that no bounds cross.
fn enforce(link: &Linear, store: &mut [i64]) {
    let least = |term: &Term| {
        i128::from(term.coefficient) * i128::from(store[slot_of(term)] + term.view.offset)
    };
    let slack = i128::from(link.constant) - link.terms.iter().map(least).sum::<i128>();
    for term in link.terms.iter().filter(|_| slack >= 0) {
        let slot = slot_of(term);
        let greatest = i128::from(store[slot]) + slack / i128::from(term.coefficient);
        store[slot ^ 1] = i128::from(store[slot ^ 1]).max(-greatest) as i64;
    }
}
