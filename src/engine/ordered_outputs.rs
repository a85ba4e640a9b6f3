//! The outputs of a round's chunks, whichever threads make them.

use super::{
    chunk_output::{ChunkOutput, EarlyOutput},
    first_rows::{FirstRows, Remembered},
    pool::Workers,
    single_thread::SingleThread,
};
use crate::{error::Result, offload::Helpers};

/// In input order. Every task gives at least one, up to `--limit`. Dropping it stops the workers.
pub(super) enum OrderedOutputs<T> {
    All(Box<Workers<T>>),
    First(Box<FirstRows<T>>),
    SingleThread(Box<SingleThread<T>>),
}

impl<T: Send + 'static> OrderedOutputs<T> {
    /// At the end: what the next round must know of the rows so far, if that fits in memory.
    pub fn into_remembered(self) -> Option<Remembered> {
        match self {
            Self::All(_) | Self::SingleThread(_) => None,
            Self::First(first) => first.into_remembered(),
        }
    }

    /// Lets all the workers go on while the consumer is busy.
    pub fn serve_outside_consumer(&mut self) {
        match self {
            Self::All(workers) => workers.serve_outside_consumer(),
            Self::First(first) => first.workers.serve_outside_consumer(),
            Self::SingleThread(_) => {}
        }
    }

    pub fn helpers(&self) -> Option<Helpers> {
        match self {
            Self::All(workers) => Some(workers.helpers.clone()),
            Self::First(first) => Some(first.workers.helpers.clone()),
            Self::SingleThread(_) => None,
        }
    }

    /// `None` at the end, and after an error. Some outputs before this one may go to `early`.
    pub fn next(&mut self, early: EarlyOutput<'_, T>) -> Result<Option<ChunkOutput<T>>> {
        let next = match self {
            Self::All(workers) => workers.next(),
            Self::First(first) => first.next(),
            Self::SingleThread(single) => single.next(early),
        };
        match self {
            _ if matches!(next, Ok(Some(_))) => {}
            Self::All(workers) => workers.stop(),
            Self::First(first) => first.workers.stop(),
            Self::SingleThread(single) => single.stop(),
        }
        next
    }
}
