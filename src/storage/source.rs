//! One thing to read.

use std::{
    io::{self, Read},
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use tokio_util::sync::CancellationToken;

use super::read_fault::noted;
use crate::{
    error::{Error, Result},
    input::RangeRead,
};

/// A file, an object or a stream, as it was when it was listed.
#[derive(Clone)]
pub(crate) struct Source {
    /// As messages and the `source` column show it.
    pub name: String,
    /// The stored size; `None` for a stream.
    pub size: Option<u64>,
    /// Changes when the content does: a modification time or an ETag.
    pub version: Option<String>,
    /// With `--site`, the URL of the HTML page that it is.
    pub page: Option<String>,
    /// For a part of a table: a JSON object of the columns that are the same in all its rows.
    pub partition: Option<Arc<str>>,
    pub(super) content: Arc<dyn Content>,
}

/// The bytes behind a [`Source`]. A read fails if they are no longer those that were listed.
pub(super) trait Content: Send + Sync {
    fn open(&self, offset: u64) -> Result<Box<dyn Read + Send>>;

    /// `None` if the bytes can only be read in order.
    fn ranges(&self, _counter: &ByteCounter) -> Result<Option<Arc<dyn RangeRead>>> {
        Ok(None)
    }

    /// Whether it has changed in a way that reads allow, such as by growing.
    fn is_modified(&self) -> bool {
        false
    }

    fn path(&self) -> Option<&Path> {
        None
    }
}

impl Source {
    /// A stream, which can be opened once.
    pub fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        Self {
            name: name.into(),
            size: None,
            version: None,
            page: None,
            partition: None,
            content: Arc::new(ReadOnce(Mutex::new(Some(Box::new(reader))))),
        }
    }

    pub fn standard_input() -> Self {
        Self::from_reader("-", io::stdin())
    }

    /// `None` unless it is in the local file system.
    pub fn path(&self) -> Option<&Path> {
        self.content.path()
    }

    /// Whether it is a regular file of the local file system, and so no pipe or device.
    pub fn is_local_file(&self) -> bool {
        self.size.is_some() && self.path().is_some()
    }

    /// The error for a file that is no longer of the version that was listed.
    pub fn changed() -> Error {
        Error::input("the file changed while the job was running")
            .hint("run again when nothing is writing to it")
            .transient()
    }

    /// Fails if a local file has another size or version than it was listed with.
    pub fn check_unchanged(&self) -> Result<()> {
        match self.content.is_modified() {
            true => Err(Self::changed().in_file(&self.name)),
            false => Ok(()),
        }
    }
}

struct ReadOnce(Mutex<Option<Box<dyn Read + Send>>>);

impl Content for ReadOnce {
    fn open(&self, _: u64) -> Result<Box<dyn Read + Send>> {
        let stream = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        stream.ok_or_else(|| {
            Error::input("a stream cannot be read twice").hint("save it to a file first")
        })
    }
}

/// A count of bytes that clones share.
#[derive(Debug, Clone, Default)]
pub(crate) struct ByteCounter(Arc<AtomicU64>);

impl ByteCounter {
    pub fn add(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// A reader that is counted, and stops when the run is cancelled.
pub(super) struct Watched {
    inner: Box<dyn Read + Send>,
    counter: ByteCounter,
    cancel: CancellationToken,
}

impl Watched {
    pub fn new(
        inner: Box<dyn Read + Send>,
        counter: ByteCounter,
        cancel: CancellationToken,
    ) -> Self {
        Self {
            inner,
            counter,
            cancel,
        }
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(Error::cancelled().into());
        }
        let read = self.inner.read(buffer).map_err(noted)?;
        self.counter.add(read as u64);
        Ok(read)
    }
}
