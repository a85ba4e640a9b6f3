//! Sending a growing file to the disk in the background, so that its last sync has little to do.

use std::{
    fs::File,
    io,
    thread::{self, JoinHandle},
};

/// How many new bytes are worth a sync.
const STEP: usize = 16 << 20;

#[derive(Default)]
pub(super) struct WriteBack {
    unsynced: usize,
    running: Option<JoinHandle<io::Result<()>>>,
}

impl WriteBack {
    /// Notes that `file` is growing by `bytes`. Never waits.
    pub fn add(&mut self, bytes: usize, file: &File) -> io::Result<()> {
        self.unsynced += bytes;
        if self.unsynced >= STEP && self.running.as_ref().is_none_or(JoinHandle::is_finished) {
            self.finish()?;
            self.unsynced = 0;
            // With no descriptor or thread to spare, the last sync does it all.
            let start = |file: File| thread::Builder::new().spawn(move || write_out(&file));
            self.running = file.try_clone().and_then(start).ok();
        }
        Ok(())
    }

    /// Waits for the sync that is under way. The system reports a lost write only once, so its
    /// error must not be dropped.
    pub fn finish(&mut self) -> io::Result<()> {
        match self.running.take().map(JoinHandle::join) {
            None => Ok(()),
            Some(Ok(outcome)) => outcome,
            Some(Err(_)) => Err(io::Error::other("syncing the file failed")),
        }
    }
}

/// Syncs `file`, and lets the system reuse the memory that caches it. That costs less than ever
/// more fresh pages, and pushes no other file out of the cache.
fn write_out(file: &File) -> io::Result<()> {
    file.sync_data()?;
    // It is only advice.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::OwnedFd;

    use super::*;

    #[test]
    fn a_sync_that_fails_in_the_background_is_reported() {
        // A pipe cannot be synced.
        let pipe = File::from(OwnedFd::from(io::pipe().unwrap().1));
        for (file, fails) in [(pipe, true), (tempfile::tempfile().unwrap(), false)] {
            let mut write_back = WriteBack::default();
            write_back.add(STEP - 1, &file).unwrap();
            assert!(write_back.finish().is_ok());
            write_back.add(1, &file).unwrap();
            assert_eq!(write_back.finish().is_err(), fails);
        }
    }
}
