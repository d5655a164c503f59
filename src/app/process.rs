//! What this process asks of the operating system.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::memory::Gauge;
use crate::place::Member;
pub use system::take_stdout;

static SPEAKER: OnceLock<String> = OnceLock::new();

/// What this process calls itself on standard error, which MPI ranks have in common.
pub fn speaker() -> &'static str {
    SPEAKER.get().map_or("pharos", String::as_str)
}

pub fn speak_as(member: Member) {
    SPEAKER.get_or_init(|| format!("pharos: {member}"));
}

/// Notices a signal to stop, the parent's death, standard output losing its reader, and the end of
/// the memory. Under `nohup`, neither a hang-up nor the parent's death counts.
pub struct Interruption {
    signalled: Arc<AtomicBool>,
    is_abandoned: Box<dyn Fn() -> bool + Send + Sync>,
    pub memory: Gauge,
    noticed: OnceLock<Instant>,
}

impl Interruption {
    pub fn watch(stdout: &File, memory: Gauge) -> io::Result<Self> {
        let signalled = Arc::<AtomicBool>::default();
        system::catch_stop_signals(&signalled)?;
        let is_abandoned = Box::new(system::watch_for_abandonment(stdout.try_clone()?));
        Ok(Self { signalled, is_abandoned, memory, noticed: OnceLock::new() })
    }

    /// Acts as a signal would.
    pub fn raise(&self) {
        self.signalled.store(true, Ordering::Relaxed);
    }

    /// Takes anything on standard input for a signal too, but not its end.
    pub fn watch_input(&self) -> io::Result<()> {
        let signalled = self.signalled.clone();
        let listen =
            move || signalled.fetch_or(io::stdin().read_exact(&mut [0]).is_ok(), Ordering::Relaxed);
        thread::Builder::new().spawn(listen).map(drop)
    }

    /// The time since it was first noticed; `None` if there has been none.
    pub fn age(&self) -> Option<Duration> {
        if self.signalled.load(Ordering::Relaxed)
            || (self.is_abandoned)()
            || self.memory.is_exhausted()
        {
            self.noticed.get_or_init(Instant::now);
        }
        self.noticed.get().map(Instant::elapsed)
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::process::parent_id;
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1};

    pub fn catch_stop_signals(flag: &Arc<AtomicBool>) -> io::Result<()> {
        // The last is the one that every MPI launcher passes on, and leaves it at that.
        let always = [SIGINT, SIGTERM, SIGUSR1];
        for signal in always.into_iter().chain((!ignores_hang_up()).then_some(SIGHUP)) {
            signal_hook::flag::register(signal, flag.clone())?;
        }
        Ok(())
    }

    /// That is all that `nohup` tells its command.
    #[allow(unsafe_code, reason = "this is a C boundary")]
    fn ignores_hang_up() -> bool {
        // SAFETY: zeros are a valid action, and without a new one the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGHUP, std::ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    }

    /// Returns the real standard output, and sends whatever else is written there, as by an OpenCL
    /// driver, to standard error.
    pub fn take_stdout() -> io::Result<File> {
        let real = io::stdout().as_fd().try_clone_to_owned()?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        Ok(real.into())
    }

    /// Returns a test of whether the parent has died or nobody reads `output` any more.
    pub fn watch_for_abandonment(output: File) -> impl Fn() -> bool {
        let parent = (!ignores_hang_up()).then(parent_id);
        move || {
            let mut watched = [PollFd::new(&output, PollFlags::empty())];
            let closed = poll(&mut watched, Some(&Timespec::default())).is_ok()
                && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP);
            closed || parent.is_some_and(|parent| parent != parent_id())
        }
    }
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "this is a C boundary")]
mod system {
    use std::fs::File;
    use std::os::windows::io::{AsHandle, AsRawHandle};
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::{Arc, Mutex};
    use std::time::Duration;
    use std::{io, thread};

    use windows_sys::Wdk::Storage::FileSystem::{
        FILE_PIPE_CLOSING_STATE, FILE_PIPE_LOCAL_INFORMATION, FilePipeLocalInformation,
        NtQueryInformationFile,
    };
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

    const STDOUT: i32 = 1;
    const STDERR: i32 = 2;
    const PIPE_INTERVAL: Duration = Duration::from_millis(20);

    /// Takes Ctrl-C and Ctrl-Break from the console itself, as C libraries differ in their signals.
    pub fn catch_stop_signals(flag: &Arc<AtomicBool>) -> io::Result<()> {
        static FLAGS: Mutex<Vec<Arc<AtomicBool>>> = Mutex::new(Vec::new());
        extern "system" fn on_event(_: u32) -> i32 {
            FLAGS.lock().unwrap().iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
            true.into()
        }
        FLAGS.lock().unwrap().push(flag.clone());
        // SAFETY: the handler runs on a thread of its own, so it may take a lock.
        match unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) } {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }

    /// As on Unix. Windows would also leave both streams open in every child.
    pub fn take_stdout() -> io::Result<File> {
        let real = io::stdout().as_handle().try_clone_to_owned()?;
        // SAFETY: the C library owns the handle that it replaces, and Rust asks for it at each use.
        // Should a stream be missing, the calls fail and change nothing.
        unsafe {
            libc::dup2(STDERR, STDOUT);
            for stream in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
                SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0);
            }
        }
        Ok(real.into())
    }

    /// Returns a test of whether nobody reads `output` any more, as when MiniZinc is killed. A
    /// parent's death says nothing by itself: `start` leaves no sign like that of `nohup`.
    pub fn watch_for_abandonment(output: File) -> impl Fn() -> bool {
        // The question waits behind any write that is stuck, so it needs a thread.
        let watcher = thread::Builder::new().spawn(move || {
            while pipe_state(&output) != Some(FILE_PIPE_CLOSING_STATE) {
                thread::sleep(PIPE_INTERVAL);
            }
        });
        move || watcher.as_ref().is_ok_and(|watcher| watcher.is_finished())
    }

    /// `None` for a file or a console.
    fn pipe_state(pipe: &File) -> Option<u32> {
        let mut answer = FILE_PIPE_LOCAL_INFORMATION::default();
        // SAFETY: the buffer has the type and size of the class, and is filled before the return.
        let status = unsafe {
            NtQueryInformationFile(
                pipe.as_raw_handle(),
                &mut Default::default(),
                (&raw mut answer).cast(),
                size_of_val(&answer) as u32,
                FilePipeLocalInformation,
            )
        };
        (status == 0).then_some(answer.NamedPipeState)
    }
}
