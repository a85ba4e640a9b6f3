//! `-o FILE`: the consumer that writes all rows to one file, or to standard output.

use std::io::Write;

use crate::{
    account::{Summary, Tally},
    engine::{Consumer, Engine, InputRef, Job, Mapper},
    error::{Error, Result},
    output::{Output, Prepared, Target, Writer},
    storage::Destination,
};

pub(super) struct FileConsumer {
    name: String,
    format: Output,
    is_live: bool,
    /// The file is first with `writer`, and once that has ended it, in `finished`.
    writer: Option<Box<dyn Writer>>,
    finished: Option<Box<dyn Destination>>,
}

impl FileConsumer {
    pub fn create(job: &mut Job, name: &str, target: Target) -> Result<Self> {
        job.put_rejects_beside(name)?;
        let format = Output::new(target, job.engine.schema.clone());
        let writer = format.writer(job.create(name)?);
        let has_stream = job.sources.iter().any(|source| source.size.is_none());
        Ok(Self {
            name: name.into(),
            format,
            is_live: has_stream && target.can_be_live(name),
            writer: Some(writer.map_err(|error| error.in_output(name))?),
            finished: None,
        })
    }

    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.writer.as_mut().map_or(Ok(()), |it| it.flush());
        flushed.map_err(|error| error.in_output(&self.name))
    }
}

impl Consumer for FileConsumer {
    type Mapped = Prepared;

    fn is_live(&self) -> bool {
        self.is_live
    }

    fn mapper(&self, _: &Engine) -> Mapper<Prepared> {
        let format = self.format.clone();
        let sized = |prepared: Prepared| {
            let size = prepared.size();
            (prepared, size)
        };
        match format.takes_numbered() {
            true => Mapper::of_numbered(move |batch| format.prepare_numbered(batch).map(sized)),
            false => Mapper::of_batches(move |batch| format.prepare(batch).map(sized)),
        }
    }

    fn accept(&mut self, rows: Prepared) -> Result<()> {
        let appended = self.writer.as_mut().map_or(Ok(()), |it| it.append(rows));
        appended.map_err(|error| error.in_output(&self.name))
    }

    fn end_chunk(&mut self, _: &InputRef, _: &Tally, _: &[u8]) -> Result<()> {
        if self.is_live { self.flush() } else { Ok(()) }
    }

    fn finish(&mut self, summary: &mut Summary) -> Result<()> {
        if let Some(notice) = self.writer.as_ref().and_then(|writer| writer.notice()) {
            summary.notify(&notice);
        }
        let finish = |writer: Box<dyn Writer>| {
            let mut file = writer.finish()?;
            file.flush().map(|()| file).map_err(Error::writing)
        };
        let finished = self.writer.take().map(finish).transpose();
        self.finished = finished.map_err(|error| error.in_output(&self.name))?;
        Ok(())
    }

    fn commit(&mut self, _: &Summary) -> Result<()> {
        self.finished.take().map_or(Ok(()), Destination::commit)
    }
}
