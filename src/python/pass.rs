//! One pass over a stream's input, from the side of the thread that wants the rows.
//!
//! Only that thread reads a Python file or another library's table, and lets go of its batches.
//! Each can need the GIL, and a worker that asks for it while Python exits would take the process
//! down.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};

use arrow::array::RecordBatch;
use pyo3::prelude::*;
use tokio_util::sync::CancellationToken;

use super::{
    carry::Carrier,
    file::FileFeed,
    signals::{POLL, drain, lost_thread, spawn},
    table::Table,
};
use crate::{
    account::Summary,
    engine::{Engine, Job, Task},
    error::Result,
    input::{BatchRecords, Chunk, Chunks, Opened, format_named, read_batches},
    storage::Source,
};

enum Message {
    WantsBatch,
    WantsBlock,
    /// Some rows, and how many records have made all of theirs.
    Rows(Option<RecordBatch>, u64),
    End(Result<Box<Summary>>),
}

pub(super) enum Step {
    Rows(RecordBatch),
    /// Nothing yet.
    Waiting,
    /// The workers wait for [`Pass::give_block`].
    WantsBlock,
    End(Box<Summary>),
}

/// Dropping it stops its threads.
pub(super) struct Pass {
    cancel: CancellationToken,
    messages: Receiver<Message>,
    feed: Option<Feed>,
    file: Option<FileFeed>,
}

struct Feed {
    table: Table,
    /// `None` once the table has ended.
    workers: Option<Sender<RecordBatch>>,
    carrier: Carrier,
}

impl Pass {
    /// Over what `start` opens.
    pub fn reading(
        engine: Engine,
        start: impl FnOnce(Engine) -> Result<Job> + Send + 'static,
    ) -> Result<Self> {
        Self::start(engine, None, |engine, _| start(engine))
    }

    /// Over the blocks that `read_block` gives, which errors and rejects call `name`.
    pub fn of_file(engine: Engine, name: String, read_block: Py<PyAny>) -> Result<Self> {
        let (file, blocks) = FileFeed::new(read_block);
        let mut pass = Self::start(engine, None, move |engine, consumer| {
            let asker = consumer.clone();
            let reader = blocks.reader(move || asker.send(Message::WantsBlock).is_ok());
            Job::of_stream(engine, Source::from_reader(&name, reader))
        })?;
        pass.file = Some(file);
        Ok(pass)
    }

    /// Over `table`, which errors and rejects call `name`.
    pub fn resolving(engine: Engine, name: String, table: Table, carrier: Carrier) -> Result<Self> {
        let records = BatchRecords::new(&table.schema, &engine.config.input)?;
        let (workers, input) = mpsc::channel();
        let feed = Feed {
            table,
            workers: Some(workers),
            carrier,
        };
        Self::start(engine, Some(feed), move |engine, consumer| {
            let asker = consumer.clone();
            let batches = std::iter::from_fn(move || {
                asker.send(Message::WantsBatch).ok()?;
                input.recv().ok().map(Ok)
            });
            let chunks = read_batches("Arrow", Box::new(batches), records, &engine.config.input);
            let opened = Opened {
                format: format_named("arrow")?,
                chunks: Box::new(Borrowed(chunks, consumer.clone())),
            };
            let task = Task {
                name,
                input: 0,
                follows_previous: false,
                is_local_file: false,
                open: Box::new(|| Ok(opened)),
            };
            Job::of_task(engine, task)
        })
    }

    fn start(
        engine: Engine,
        feed: Option<Feed>,
        start: impl FnOnce(Engine, &SyncSender<Message>) -> Result<Job> + Send + 'static,
    ) -> Result<Self> {
        let cancel = engine.control.cancel.clone();
        let (consumer, messages) = mpsc::sync_channel(0);
        spawn(move || {
            let end = start(engine, &consumer).and_then(|job| hand_on(job, &consumer));
            let _ = consumer.send(Message::End(end));
        })?;
        Ok(Self {
            cancel,
            messages,
            feed,
            file: None,
        })
    }

    /// Returns soon, unless the table is slow to give a batch.
    pub fn step(&mut self) -> Result<Step> {
        if let Some(feed) = &mut self.feed
            && let Some(rows) = feed.carrier.next_batch()?
        {
            return Ok(Step::Rows(rows));
        }
        match (self.messages.recv_timeout(POLL), &mut self.feed) {
            (Ok(Message::End(summary)), _) => return summary.map(Step::End),
            (Ok(Message::Rows(Some(rows), _)), None) => return Ok(Step::Rows(rows)),
            (Ok(Message::Rows(rows, records)), Some(feed)) => feed.carrier.add_rows(rows, records),
            (Ok(Message::WantsBatch), Some(feed)) => feed.give_batch()?,
            (Ok(Message::WantsBlock), _) => return Ok(Step::WantsBlock),
            (Ok(_) | Err(RecvTimeoutError::Timeout), _) => {}
            (Err(RecvTimeoutError::Disconnected), _) => return Err(lost_thread()),
        }
        Ok(Step::Waiting)
    }

    pub fn give_block(&self, py: Python<'_>) -> PyResult<()> {
        self.file.iter().try_for_each(|file| file.give_block(py))
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        // First, so that the end of the input is not taken for a sound one.
        self.cancel.cancel();
        if let Some(feed) = &mut self.feed {
            feed.workers = None;
        }
        self.file = None;
        drain(&self.messages);
    }
}

impl Feed {
    fn give_batch(&mut self) -> Result<()> {
        match (self.table.next_batch()?, &self.workers) {
            (Some(batch), Some(workers)) => {
                self.carrier.add_input(batch.clone());
                // If they have stopped, a message will say why.
                let _ = workers.send(batch);
            }
            _ => self.workers = None,
        }
        Ok(())
    }
}

fn hand_on(job: Job, consumer: &SyncSender<Message>) -> Result<Box<Summary>> {
    let mut batches = job.batches()?;
    while let Some(rows) = batches.next_chunk()? {
        // A consumer that is gone has cancelled the job.
        let _ = consumer.send(Message::Rows(rows, batches.summary().records_read));
    }
    Ok(batches.summary().clone().into())
}

/// Chunks of another library's memory. Each holds a sender, so that [`drain`] waits for them.
struct Borrowed(Box<dyn Chunks>, SyncSender<Message>);

impl Chunks for Borrowed {
    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        Ok(self.0.next_chunk()?.map(|chunk| {
            let held = (chunk, self.1.clone());
            Chunk::new(move |sink| {
                let (chunk, _sender) = { held };
                chunk.decode(sink)
            })
        }))
    }
}
