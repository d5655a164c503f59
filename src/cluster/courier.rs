//! The one thread of a member that talks to the others.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::message::{Epoch, Message, Order, Stage, decode, encode};
use super::transport::{POLL_INTERVAL, Transport};
use crate::place::Member;
use crate::portfolio::{Links, Search, Verdict};
use crate::solve::Handle;

/// Between searches there is less hurry.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// How long a member waits for the others to leave, and for MPI to end, which can hang.
const CLOSING_WAIT: Duration = Duration::from_secs(10);

/// What the member's other threads ask of its courier.
pub enum Command {
    /// These two come from the root alone.
    Order(Order),
    Begin(Arc<Stage>, Arc<Handle>),
    /// A follower could not prepare this search.
    Fail(Arc<Handle>, String),
    Interrupt,
}

/// What a follower's courier has it do.
pub enum Chore {
    Read(Arc<str>),
    Search(Arc<Stage>, Arc<Handle>),
}

#[derive(Default)]
struct Flags {
    /// Whether this member or one below it wants the run stopped.
    is_interrupted: AtomicBool,
    is_disbanding: AtomicBool,
    has_closed: AtomicBool,
}

/// The other threads' hold on the courier.
#[derive(Clone)]
pub struct Reins {
    commands: Sender<Command>,
    flags: Arc<Flags>,
}

impl Reins {
    pub fn command(&self, command: Command) {
        // A courier that has closed has nothing left to do.
        _ = self.commands.send(command);
    }

    pub fn is_interrupted(&self) -> bool {
        self.flags.is_interrupted.load(Ordering::SeqCst)
    }

    pub fn is_disbanding(&self) -> bool {
        self.flags.is_disbanding.load(Ordering::SeqCst)
    }

    /// Returns false if it has waited in vain.
    pub fn await_closing(&self) -> bool {
        let (began, has_closed) = (Instant::now(), || self.flags.has_closed.load(Ordering::SeqCst));
        while !has_closed() && began.elapsed() < CLOSING_WAIT {
            thread::sleep(POLL_INTERVAL);
        }
        has_closed()
    }
}

/// A search, from the order to begin it. Its member may still be preparing it.
struct Engagement {
    handle: Arc<Handle>,
    /// With the fingerprint of the task.
    links: Option<(Links, u64)>,
    /// The children that wait to be linked, with theirs.
    ready: Vec<(Member, u64)>,
    /// The root keeps this until it is searching itself, as its own error says the same better.
    failure: Option<String>,
}

pub struct Courier {
    transport: Box<dyn Transport>,
    commands: Receiver<Command>,
    flags: Arc<Flags>,
    chores: Sender<Chore>,
    parent: Option<Member>,
    /// Those that have not yet said farewell.
    children: BTreeSet<Member>,
    epoch: Epoch,
    engagement: Option<Engagement>,
}

impl Courier {
    pub fn new(transport: Box<dyn Transport>, chores: Sender<Chore>) -> (Self, Reins) {
        let (own, (sender, commands)) = (transport.own(), mpsc::channel());
        let reins = Reins { commands: sender, flags: Arc::default() };
        let courier = Self {
            parent: own.parent(),
            children: own.children(transport.members()).collect(),
            transport,
            commands,
            flags: reins.flags.clone(),
            chores,
            epoch: Epoch::default(),
            engagement: None,
        };
        (courier, reins)
    }

    pub fn run(mut self) {
        while !(self.flags.is_disbanding.load(Ordering::SeqCst) && self.children.is_empty()) {
            let is_linked = self.engagement.as_ref().is_some_and(|own| own.links.is_some());
            thread::sleep(if is_linked { POLL_INTERVAL } else { IDLE_POLL_INTERVAL });
            while let Ok(command) = self.commands.try_recv() {
                self.obey(command);
            }
            while let Some((from, bytes)) = self.transport.poll(None) {
                let Some(message) = decode(&bytes) else {
                    return log::error!("{from} runs another build of Pharos");
                };
                self.read(from, message);
            }
            self.tend_search();
        }
        self.tell_parent(&Message::Farewell);
        self.transport.close();
        self.flags.has_closed.store(true, Ordering::SeqCst);
    }

    fn obey(&mut self, command: Command) {
        match command {
            // A run that is stopped early may yet read its FlatZinc, which nobody would receive.
            _ if self.flags.is_disbanding.load(Ordering::SeqCst) => {}
            Command::Order(order) => self.pass_down(order),
            Command::Begin(stage, handle) => {
                self.pass_down(Order::Begin(stage));
                self.engage(handle);
            }
            Command::Fail(handle, reason) => {
                if self.engagement.as_ref().is_some_and(|own| Arc::ptr_eq(&own.handle, &handle)) {
                    self.fail(format!("{}: {reason}", self.transport.own()));
                }
            }
            Command::Interrupt => self.interrupt(),
        }
    }

    fn read(&mut self, from: Member, message: Message) {
        let current = self.epoch;
        match (message, &mut self.engagement) {
            (Message::Order(order), _) => {
                self.pass_down(order.clone());
                match order {
                    Order::Read(text) => self.assign(Chore::Read(text)),
                    Order::Begin(stage) => {
                        let handle = Arc::<Handle>::default();
                        self.engage(handle.clone());
                        self.assign(Chore::Search(stage, handle));
                    }
                    Order::End | Order::Disband => {}
                }
            }
            (Message::Interrupted, _) => self.interrupt(),
            (Message::Farewell, _) => _ = self.children.remove(&from),
            (Message::Failure(epoch, reason), _) if epoch == current => self.fail(reason),
            (Message::Ready(epoch, fingerprint), Some(own)) if epoch == current => {
                own.ready.push((from, fingerprint));
            }
            (Message::Letter(epoch, letter), Some(own)) if epoch == current => {
                if let (Some(Search { hub, .. }), Some((links, _))) =
                    (own.handle.search(), &mut own.links)
                {
                    hub.update(|exchange| {
                        links.read(exchange, from, letter, hub.started.elapsed())
                    });
                }
            }
            // It crossed the order to end its search.
            (Message::Failure(..) | Message::Ready(..) | Message::Letter(..), _) => {}
        }
    }

    fn pass_down(&mut self, order: Order) {
        // Every order comes between searches, or ends one.
        if let Some(ended) = self.engagement.take() {
            ended.handle.stop();
        }
        self.flags.is_disbanding.fetch_or(matches!(order, Order::Disband), Ordering::SeqCst);
        let bytes = encode(&Message::Order(order));
        self.children.iter().for_each(|&child| self.transport.send(child, bytes.clone()));
    }

    fn engage(&mut self, handle: Arc<Handle>) {
        self.epoch.0 += 1;
        self.engagement =
            Some(Engagement { handle, links: None, ready: Vec::new(), failure: None });
    }

    fn assign(&self, chore: Chore) {
        // The follower only stops listening as its process ends.
        _ = self.chores.send(chore);
    }

    fn tell_parent(&mut self, message: &Message) {
        if let Some(parent) = self.parent {
            self.transport.send(parent, encode(message));
        }
    }

    fn interrupt(&mut self) {
        if !self.flags.is_interrupted.swap(true, Ordering::SeqCst) {
            self.tell_parent(&Message::Interrupted);
        }
    }

    fn fail(&mut self, reason: String) {
        if let Some(own) = self.engagement.as_mut().filter(|own| own.failure.is_none()) {
            own.failure = Some(reason.clone());
            self.tell_parent(&Message::Failure(self.epoch, reason));
        }
    }

    /// Links the search to the others once it has started, and sends the letters that are due.
    fn tend_search(&mut self) {
        let Some(own) = &mut self.engagement else { return };
        let handle = own.handle.clone();
        let Some(Search { job, hub, .. }) = handle.search() else { return };
        if job.parameters.place.is_none() {
            return;
        }
        let (member, mut messages) = (self.transport.own(), Vec::new());
        let (links, fingerprint) = own.links.get_or_insert_with(|| {
            let fingerprint = job.task.fingerprint();
            messages.extend(self.parent.map(|to| (to, Message::Ready(self.epoch, fingerprint))));
            (hub.update(|exchange| Links::new(exchange, self.parent)), fingerprint)
        });
        let stranger =
            own.ready.iter().find(|(_, theirs)| theirs != fingerprint).map(|each| each.0);
        let verdict = hub.update(|exchange| {
            if let Some(reason) = own.failure.as_ref().filter(|_| self.parent.is_none()) {
                exchange.end(Verdict::Failed(reason.clone()));
            }
            let alike = own.ready.drain(..).filter(|(_, theirs)| theirs == fingerprint);
            alike.for_each(|(child, _)| links.adopt(exchange, child));
            let letters = links.write(exchange, hub.started.elapsed()).into_iter();
            messages.extend(letters.map(|(to, letter)| (to, Message::Letter(self.epoch, letter))));
            exchange.verdict.clone()
        });
        messages.iter().for_each(|(to, message)| self.transport.send(*to, encode(message)));
        match (verdict, stranger) {
            (Some(_), _) if self.parent.is_none() => self.pass_down(Order::End),
            (Some(Verdict::Failed(reason)), _) => self.fail(format!("{member}: {reason}")),
            (_, Some(child)) => self.fail(format!(
                "{child} and {member} have presolved the model differently; all must run the same \
                 build of Pharos"
            )),
            _ => {}
        }
    }
}
