//! The two steps that a thread takes for each chunk: reading it, and making its outputs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{
    chunk_output::{ChunkOutput, EarlyOutput, InputRef},
    mapper::{ChunkRows, Mapper},
    task::Task,
    worker::Worker,
};
use crate::{
    error::{Error, Result},
    input::{Chunk, Chunks},
    storage::keeping_read_faults,
};

/// What a thread needs to read an input's next chunk.
pub(super) enum Reader {
    Closed(Task),
    Open(InputRef, Box<dyn Chunks>),
}

/// A chunk, or why it could not be read.
pub(super) struct ReadChunk {
    source: InputRef,
    chunk: Result<Chunk>,
}

impl Reader {
    /// The next chunk of the task at position `task`, and the reader if the input has more. At its
    /// end, a chunk with no records.
    pub fn read(self, task: usize) -> (ReadChunk, Option<Self>) {
        let mut source = match &self {
            Self::Closed(closed) => InputRef {
                position: closed.input,
                task,
                name: closed.name.as_str().into(),
                format: "unknown",
                has_ended: false,
                rows_within_limit: None,
                advice: None,
            },
            Self::Open(source, _) => source.clone(),
        };
        let (chunk, rest) = match caught(|| self.next_chunk(&mut source)) {
            Ok((chunk, rest)) => (Ok(chunk), rest),
            Err(error) => (Err(error), None),
        };
        (ReadChunk { source, chunk }, rest)
    }

    fn next_chunk(self, source: &mut InputRef) -> Result<(Chunk, Option<Self>)> {
        let mut chunks = match self {
            Self::Open(_, chunks) => chunks,
            Self::Closed(task) => {
                let opened = (task.open)()?;
                source.format = opened.format.name;
                opened.chunks
            }
        };
        Ok(match chunks.next_chunk()? {
            Some(chunk) => (chunk, Some(Self::Open(source.clone(), chunks))),
            None => {
                (source.has_ended, source.advice) = (true, chunks.advice_for_no_rows());
                (Chunk::new(|_| Ok(())), None)
            }
        })
    }
}

impl ReadChunk {
    /// Gives its last output. Any before that go to `early`.
    pub fn process<T>(
        self,
        worker: &mut Worker,
        mapper: &Mapper<T>,
        early: EarlyOutput<'_, T>,
    ) -> Result<ChunkOutput<T>> {
        let (Self { source, chunk }, map) = (self, |rows| mapper.map(rows));
        let mut emit = |output: ChunkOutput<ChunkRows>| early(output.map(map)?);
        let last = chunk.and_then(|chunk| {
            caught(|| {
                worker
                    .process(|sink| chunk.decode(sink), &source, &mut emit)?
                    .map(map)
            })
        });
        let skips = worker.engine().config.listing.skip_bad_files;
        last.or_else(|error| match skips && error.is_bad_file() {
            true => Ok(ChunkOutput::of_bad_file(source, &error)),
            false => Err(error.in_input(&source.name)),
        })
    }
}

/// A panic must end the job with an error, not leave the consumer waiting.
pub(super) fn caught<R>(job: impl FnOnce() -> Result<R>) -> Result<R> {
    catch_unwind(AssertUnwindSafe(|| keeping_read_faults(job)))
        .unwrap_or_else(|_| Err(Error::internal("a worker panicked")))
}
