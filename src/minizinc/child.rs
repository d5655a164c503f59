//! Children that outlive neither their use nor this process, however it ends.

use std::process::{Child, Command};

use anyhow::{Context, Result};

/// A child that is killed and reaped when dropped.
///
/// It has a process group of its own, so Ctrl-C reaches Pharos alone, which still has its best
/// solution to send through the formatter.
pub struct Process {
    pub child: Child,
    _leash: system::Leash,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        Self::start_on_leash(command, "KILL")
    }

    /// Should this process die, the child gets the time to end its own on other machines.
    pub fn start_launcher(command: &mut Command) -> Result<Self> {
        Self::start_on_leash(command, "TERM")
    }

    fn start_on_leash(command: &mut Command, signal: &str) -> Result<Self> {
        let (child, _leash) = system::spawn(command, signal)
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Self { child, _leash })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if the child is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use anyhow::{Context, Result};
    use rustix::process::{Pid, setpgid};

    const SHELL: &str = "/bin/sh";
    const SIGNAL_GROUP_AT_END_OF_INPUT: &str = r#"read -r line; kill -s "$0" 0"#;

    /// A shell that leads the child's group, and reads a pipe from this process. Unlike Linux's
    /// signal at a parent's death, that works on macOS, and reaches a compiler behind a script.
    pub struct Leash(Child);

    impl Drop for Leash {
        fn drop(&mut self) {
            // Waiting closes the pipe, and fails only if the shell is already gone.
            let _ = self.0.wait();
        }
    }

    pub fn spawn(command: &mut Command, signal: &str) -> Result<(Child, Leash)> {
        let mut shell = Command::new(SHELL);
        shell.args(["-c", SIGNAL_GROUP_AT_END_OF_INPUT, signal]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let leash = Leash(shell.spawn().context(SHELL)?);
        let leader = Pid::from_child(&leash.0);
        // Under an emulator the shell may not lead its group yet. Once it runs, this fails.
        _ = setpgid(Some(leader), Some(leader));
        Ok((command.process_group(leader.as_raw_nonzero().get()).spawn()?, leash))
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    use anyhow::Result;
    use win32job::{ExtendedLimitInfo, Job};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// Its processes are killed when its one handle is closed.
    pub type Leash = Job;

    pub fn spawn(command: &mut Command, _signal: &str) -> Result<(Child, Leash)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        job.assign_process(child.as_raw_handle() as isize).inspect_err(|_| _ = child.kill())?;
        Ok((child, job))
    }
}
