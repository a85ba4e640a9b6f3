//! What the workers are given to read.

use std::{
    cell::LazyCell,
    io::{self, Read},
};

use super::{setup::Engine, site};
use crate::{
    error::Result,
    input::{self, Input, Opened},
    storage::Source,
};

/// Opens one input, or one range of it. It runs in a worker.
pub(crate) struct Task {
    pub name: String,
    /// The position of its input among the job's, from 0.
    pub input: usize,
    /// Whether it can be opened only once the task before it has been read to its end.
    pub follows_previous: bool,
    /// If so, a read of it waits for no other program.
    pub is_local_file: bool,
    pub open: Box<dyn FnOnce() -> Result<Opened> + Send>,
}

/// Where `--dedup` and `--max-per-host` find the rows of the job that came before a round of tasks.
pub(crate) enum Finished {
    /// In files that were written, and have the column that each needs.
    Outputs(Vec<Source>),
    /// In tasks that were done, which are read again.
    Tasks(Vec<Task>),
}

impl Engine {
    /// The task that reads all of `source`, which is at `position` among the inputs.
    pub fn whole_input(&self, position: usize, source: Source) -> Task {
        let (storage, options) = (
            self.storage.clone(),
            site::options_for(&source, &self.input),
        );
        let counter = self.control.bytes_read.clone();
        let stop = (self.is_live && source.size.is_none()).then(|| self.control.stop.clone());
        let name = source.name.clone();
        Task {
            name: name.clone(),
            input: position,
            follows_previous: false,
            is_local_file: source.is_local_file(),
            open: Box::new(move || {
                let layout = input::compression::Layout::default();
                let live = stop.is_some();
                let told = layout.clone();
                let open = move || {
                    let mut input = storage.open_stream(&source, &counter, live)?;
                    told.adopt(&std::mem::take(&mut input.layout));
                    Ok(input)
                };
                let input = match stop {
                    Some(stop) => Input {
                        layout,
                        ..Input::new(name, OpenedOnRead(LazyCell::new(open)))
                    }
                    .paced(&stop)?,
                    None => Input { layout, ..open()? },
                };
                input::open(input, &options)
            }),
        }
    }
}

/// To open a pipe is to wait for its first bytes, which is left to the pump so that a stop is seen.
struct OpenedOnRead<F>(LazyCell<Result<Input>, F>);

impl<F: FnOnce() -> Result<Input>> Read for OpenedOnRead<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut *self.0 {
            Ok(input) => input.stream.read(buffer),
            Err(error) => Err(error.clone().into()),
        }
    }
}
