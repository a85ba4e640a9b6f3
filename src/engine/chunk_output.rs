//! What a worker hands to the driver.

use std::sync::Arc;

use crate::{
    account::Tally,
    error::{Error, Result},
};

/// The input that a chunk comes from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct InputRef {
    /// Among the job's inputs, from 0.
    pub position: usize,
    /// The position of the chunk's task among those that the workers were given.
    pub(super) task: usize,
    pub name: Arc<str>,
    pub format: &'static str,
    /// Set in a task's last chunk, which has no records unless `--limit` ends the job there.
    pub has_ended: bool,
    /// Set in that case: how many rows the chunk had made, filtered or not, at the limit.
    pub rows_within_limit: Option<u64>,
    /// Set with `has_ended`: what to tell the user, should the input have given no rows.
    pub(super) advice: Option<String>,
}

/// The rows, rejects and counts made from one chunk. A chunk that swells gives several.
pub(super) struct ChunkOutput<T> {
    pub source: InputRef,
    pub tally: Tally,
    /// Lines for the rejects file.
    pub rejects: Vec<u8>,
    pub rows: Option<T>,
    /// About how many bytes of memory it holds.
    pub size: usize,
}

/// Takes an output of a chunk that has more to give.
pub(super) type EarlyOutput<'a, T> = &'a mut dyn FnMut(ChunkOutput<T>) -> Result<()>;

impl<T> ChunkOutput<T> {
    /// The last output of a task that `--skip-bad-files` ends at `error`.
    pub fn of_bad_file(source: InputRef, error: &Error) -> Self {
        let line = error.line().map(|line| format!("line {line}: "));
        Self {
            source: InputRef {
                has_ended: true,
                ..source
            },
            tally: Tally {
                bad_file: Some(line.unwrap_or_default() + error.reason()),
                ..Tally::default()
            },
            rejects: Vec::new(),
            rows: None,
            size: 1024,
        }
    }

    /// `map` gives the rows in another form, and how many bytes that takes.
    pub fn map<U>(self, map: impl FnOnce(T) -> Result<(U, usize)>) -> Result<ChunkOutput<U>> {
        let (rows, size) = self.rows.map(map).transpose()?.unzip();
        Ok(ChunkOutput {
            source: self.source,
            tally: self.tally,
            rejects: self.rejects,
            rows,
            size: self.size + size.unwrap_or(0),
        })
    }
}
