//! This end of a driver's process. Once that has crashed, hung or been caught out, it is *lost*:
//! it is killed, and every call fails with the same reason.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;

use super::cache::Cache;
use super::protocol::{CHILD_COMMAND, ChannelId, Order, Outcome, REPLY_MARK, Reply, Request};
use super::window::{self, Window};
use crate::memory;

/// In seconds. It replaces every [`Patience`].
const TIMEOUT_VARIABLE: &str = "PHAROS_DRIVER_TIMEOUT";
/// Waiting is counted in these, so that time for which the run was suspended is not.
const TICK: Duration = Duration::from_millis(100);

/// A test binary has no command line of ours, but can run one of its tests.
const CHILD_ARGUMENTS: &[&str] = match cfg!(test) {
    true => {
        &["--exact", "app::be_a_drivers_process", "--ignored", "--nocapture", "--test-threads=1"]
    }
    false => &[CHILD_COMMAND],
};

/// How long a request may take before the driver is taken to hang.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// For a listing that can be tried again in another way.
    Glance,
    Listing,
    /// While a driver builds, its other threads may have to wait for it.
    Build,
    Launch,
}

impl Patience {
    pub fn limit(self) -> Duration {
        static CHOSEN: LazyLock<Option<Duration>> = LazyLock::new(|| {
            let text = env::var(TIMEOUT_VARIABLE).ok()?;
            let seconds = text.trim().parse().ok().filter(|&seconds| seconds > 0.0);
            let limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            if limit.is_none() {
                log::warn!("{TIMEOUT_VARIABLE} is ignored: `{text}` is not a number of seconds");
            }
            limit
        });
        CHOSEN.unwrap_or(Duration::from_secs(match self {
            Self::Glance => 5,
            Self::Listing => 30,
            Self::Build => 300,
            Self::Launch => 10,
        }))
    }
}

/// The `.icd` file of one driver, for a process that is to load no other.
#[derive(Clone, Debug)]
pub struct Vendor {
    pub file: PathBuf,
    pub library: String,
}

#[derive(Debug)]
pub struct Driver {
    windows: File,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    process: Child,
    requests: ChildStdin,
    loss: Option<String>,
    /// By channel; `None` for one that is free.
    listeners: Vec<Option<Sender<Outcome>>>,
    builds_under_way: usize,
    /// The entries of the cache that may be to blame if it is lost.
    keys: HashSet<u128>,
}

pub struct Channel {
    pub window: Window,
    id: ChannelId,
    driver: Arc<Driver>,
    replies: Receiver<Outcome>,
}

impl Driver {
    pub fn start(vendor: Option<&Vendor>) -> Result<Arc<Self>> {
        let windows = window::create_file()?;
        let mut command = Command::new(own_executable()?);
        command.args(CHILD_ARGUMENTS);
        command.stdin(Stdio::piped()).stdout(windows.try_clone()?).stderr(Stdio::piped());
        if let Some(Vendor { file, library }) = vendor {
            // The first is for ocl-icd. The Khronos loader finds no folder there, and takes the second.
            command.env("OCL_ICD_VENDORS", file).env("OCL_ICD_FILENAMES", library);
        }
        let mut process = detached(&mut command).spawn()?;
        let requests = process.stdin.take().expect("it is piped");
        let replies = process.stderr.take().expect("it is piped");
        memory::count_child(process.id(), true);
        let (listeners, keys) = (Vec::new(), HashSet::new());
        let state = State { process, requests, loss: None, listeners, builds_under_way: 0, keys };
        let driver = Arc::new(Self { windows, state: Mutex::new(state) });
        let own = driver.clone();
        let listen = move || memory::expendable(|| own.listen(replies));
        thread::Builder::new().spawn(listen).inspect_err(|_| _ = driver.lose(String::new()))?;
        Ok(driver)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn channel(self: &Arc<Self>) -> Result<Channel> {
        let mut state = self.state();
        state.check()?;
        let free = state.listeners.iter().position(Option::is_none);
        let id = ChannelId(free.unwrap_or(state.listeners.len()));
        if free.is_none() {
            window::extend(&self.windows, id).context("out of memory")?;
            state.listeners.push(None);
        }
        let window = window::map(&self.windows, id).context("out of memory")?;
        let (listener, replies) = mpsc::channel();
        state.listeners[id.0] = Some(listener);
        Ok(Channel { window, id, driver: self.clone(), replies })
    }

    /// Has an entry removed from the cache, should the driver be lost.
    pub fn rely_on(&self, key: u128) {
        self.state().keys.insert(key);
    }

    pub fn is_lost(&self) -> bool {
        self.state().loss.is_some()
    }

    /// Returns the first reason for which it was lost.
    pub fn lose(&self, reason: String) -> anyhow::Error {
        let mut state = self.state();
        // That fails only if it is already gone. One that is stuck in the system may outlast it.
        _ = state.process.kill();
        memory::count_child(state.process.id(), false);
        for key in state.keys.drain() {
            Cache::open().inspect(|cache| cache.remove(key));
        }
        let reason = state.loss.get_or_insert(reason).clone();
        state.listeners.iter().flatten().for_each(|each| _ = each.send(Err(reason.clone())));
        anyhow!(reason)
    }

    /// Passes on the replies and what the driver prints, until the process ends.
    fn listen(&self, stream: ChildStderr) {
        for line in BufReader::new(stream).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            let marked = line.split_once(REPLY_MARK);
            let printed = marked.map_or(&*line, |(printed, _)| printed);
            if !printed.is_empty() {
                // There is nobody to tell if this fails.
                _ = writeln!(io::stderr(), "{printed}");
            }
            if let Some(Ok(Reply { channel, outcome })) =
                marked.map(|(_, reply)| serde_json::from_str(reply))
                && let Some(Some(listener)) = self.state().listeners.get(channel.0)
            {
                _ = listener.send(outcome);
            }
        }
        // A process that is already ending keeps its status.
        let mut state = self.state();
        let status = state.process.kill().and_then(|()| state.process.wait());
        drop(state);
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.lose(format!("its driver crashed ({status})"));
    }
}

impl State {
    fn check(&self) -> Result<()> {
        self.loss.as_ref().map_or(Ok(()), |reason| Err(anyhow!("{reason}")))
    }

    /// If the process has gone, its listener says so.
    fn send(&mut self, channel: ChannelId, order: Order) {
        let line = serde_json::to_string(&Request { channel, order }).expect("it is plain data");
        _ = self.requests.write_all((line + "\n").as_bytes());
    }
}

impl Channel {
    pub fn call<T: DeserializeOwned>(&mut self, order: Order, patience: Patience) -> Result<T> {
        let builds = usize::from(patience == Patience::Build);
        let mut state = self.driver.state();
        state.check()?;
        if let Order::Build(build) = &order {
            state.keys.insert(build.key);
        }
        state.builds_under_way += builds;
        state.send(self.id, order);
        drop(state);
        let outcome = self.await_reply(patience);
        self.driver.state().builds_under_way -= builds;
        Ok(serde_json::from_value(outcome?)?)
    }

    fn await_reply(&self, patience: Patience) -> Result<serde_json::Value> {
        let (limit, mut waited) = (patience.limit(), Duration::ZERO);
        while waited < limit {
            match self.replies.recv_timeout(TICK) {
                Ok(outcome) => return outcome.map_err(|reason| anyhow!(reason)),
                Err(RecvTimeoutError::Disconnected) => bail!("its channel is closed"),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if patience == Patience::Build || self.driver.state().builds_under_way == 0 {
                waited += TICK;
            }
        }
        Err(self.driver.lose(format!("its driver did not answer for {limit:?}")))
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        let mut state = self.driver.state();
        state.send(self.id, Order::Close);
        state.listeners[self.id.0] = None;
    }
}

/// Linux names the very file that is running, even after an upgrade has replaced it.
fn own_executable() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    let running = Path::new("/proc/self/exe");
    Ok(if !path.exists() && running.exists() { running.to_owned() } else { path })
}

/// Ctrl-C is for Pharos alone, which would otherwise take it for a crash of the driver.
fn detached(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x8;
        std::os::windows::process::CommandExt::creation_flags(command, DETACHED_PROCESS)
    }
}
