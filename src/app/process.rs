//! What this process asks of the operating system.

use std::fs::File;
use std::io;

/// Returns the real standard output, and sends whatever else is written there, as by an OpenCL
/// driver, to standard error.
#[cfg(unix)]
pub fn take_stdout() -> io::Result<File> {
    use std::os::fd::AsFd;
    let real = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(real.into())
}

#[cfg(windows)]
pub fn take_stdout() -> io::Result<File> {
    use std::os::windows::io::AsHandle;
    Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
}

/// Returns a test of whether the parent has died or nobody reads `output` any more.
#[cfg(unix)]
pub fn watch_for_abandonment(output: File) -> impl Fn() -> bool {
    use std::os::unix::process::parent_id;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let parent = parent_id();
    move || {
        let mut watched = [PollFd::new(&output, PollFlags::empty())];
        let closed = poll(&mut watched, Some(&Timespec::default())).is_ok()
            && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP);
        closed || parent_id() != parent
    }
}

/// MiniZinc runs its solver in a job that ends with it, and a closed pipe shows at the next write.
#[cfg(windows)]
pub fn watch_for_abandonment(_output: File) -> impl Fn() -> bool {
    || false
}
