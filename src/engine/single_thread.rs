//! A round of tasks that the consumer's own thread does, with no workers.
//!
//! One worker and the consumer would take turns on two cores, and each would find its cache cold.

use std::{iter::Enumerate, vec};

use super::{
    chunk_output::{ChunkOutput, EarlyOutput},
    chunk_step::Reader,
    mapper::Mapper,
    setup::Engine,
    task::Task,
    worker::Worker,
};
use crate::error::{Error, Result};

pub(super) struct SingleThread<T> {
    worker: Worker,
    mapper: Mapper<T>,
    unopened: Enumerate<vec::IntoIter<Task>>,
    /// The task that has been begun, with its position.
    open: Option<(usize, Reader)>,
}

impl<T> SingleThread<T> {
    /// Only for local files: while it waited for a pipe or a server, nothing would see a cancel.
    pub fn suits(engine: &Engine, tasks: &[Task]) -> bool {
        engine.config.resources.threads() == 1 && tasks.iter().all(|task| task.is_local_file)
    }

    pub fn new(engine: &Engine, tasks: Vec<Task>, mapper: Mapper<T>) -> Self {
        Self {
            worker: Worker::new(engine, mapper.form.clone()),
            mapper,
            unopened: tasks.into_iter().enumerate(),
            open: None,
        }
    }

    pub fn stop(&mut self) {
        (self.unopened, self.open) = (Vec::new().into_iter().enumerate(), None);
    }

    /// The last output of the next chunk; `None` at the end. Any before that go to `early`.
    pub fn next(&mut self, early: EarlyOutput<'_, T>) -> Result<Option<ChunkOutput<T>>> {
        let storage = self.worker.engine().storage.clone();
        let go_on = || storage.check_not_cancelled();
        go_on()?;
        let closed = |(task, closed)| (task, Reader::Closed(closed));
        let Some((task, reader)) = (self.open.take()).or_else(|| self.unopened.next().map(closed))
        else {
            return Ok(None);
        };
        let (chunk, mut rest) = reader.read(task);
        // The consumer's error is no fault of the input, so it does not go through the decoder.
        let mut refusal = Ok(());
        let last = chunk.process(&mut self.worker, &self.mapper, &mut |output| {
            refusal = go_on().and_then(|()| early(output));
            refusal.as_ref().map_err(|_| Error::cancelled()).copied()
        });
        let last = refusal.and(go_on()).and(last)?;
        // What is left of a bad file gives no output, but the next range needs its count of lines.
        while let Some(unread) = rest.take_if(|_| last.tally.bad_file.is_some()) {
            go_on()?;
            rest = unread.read(task).1;
        }
        self.open = rest.map(|rest| (task, rest));
        Ok(Some(last))
    }
}
