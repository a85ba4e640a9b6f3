//! The protocol of a job, from its first chunk to its commit.

use super::{
    chunk_output::ChunkOutput,
    consumer::Consumer,
    first_rows::{EarlierRows, FirstRows, Remembered},
    ledger::Ledger,
    mapper::Mapper,
    ordered_outputs::OrderedOutputs,
    pool::Workers,
    rule_watch::RuleWatch,
    setup::Engine,
    single_thread::SingleThread,
    task::Task,
};
use crate::{account::Summary, error::Result, offload::Helpers, storage::Source};

/// A job that is under way. Dropping it stops its threads, and commits nothing more.
pub(super) struct Running<T> {
    engine: Engine,
    mapper: Mapper<T>,
    seen: Vec<Source>,
    unread: Vec<Task>,
    ledger: Ledger,
    rules: Option<RuleWatch>,
    /// `None` between two rounds.
    outputs: Option<OrderedOutputs<T>>,
    /// Of the rounds so far.
    remembered: Option<Remembered>,
}

impl<T: Send + 'static> Running<T> {
    /// `seen` are the files of `--seen`.
    pub fn start<C: Consumer<Mapped = T>>(
        mut engine: Engine,
        consumer: &mut C,
        mapper: Mapper<T>,
        (unread, seen): (Vec<Task>, Vec<Source>),
        ledger: Ledger,
    ) -> Result<Self> {
        let rules = RuleWatch::start(&mut engine);
        let mut running = Self {
            engine,
            mapper,
            seen,
            unread,
            ledger,
            rules,
            outputs: None,
            remembered: None,
        };
        // A caller that pulls may be busy until its first step.
        if !C::COUNTS_AS_THREAD {
            running.begin_round(consumer)?;
        }
        Ok(running)
    }

    pub fn summary(&self) -> &Summary {
        &self.ledger.summary
    }

    /// Gives `consumer` one chunk and returns true; or, if none is left, commits and returns false.
    pub fn step(&mut self, consumer: &mut impl Consumer<Mapped = T>) -> Result<bool> {
        loop {
            match self.read_chunk(consumer) {
                Ok(true) => return Ok(true),
                Ok(false) => break,
                Err(error) => {
                    (self.outputs, self.remembered) = (None, None);
                    consumer.recover(error)?;
                    self.ledger.roll_back();
                }
            }
        }
        self.ledger.end_reading()?;
        let summary = &mut self.ledger.summary;
        with_helpers(&self.engine, &self.outputs, || consumer.finish(summary))?;
        if !self.engine.control.stop.is_cancelled() {
            self.engine.storage.check_not_cancelled()?;
        }
        self.ledger.commit()?;
        consumer.commit(&self.ledger.summary)?;
        Ok(false)
    }

    /// False if there is none left.
    fn read_chunk(&mut self, consumer: &mut impl Consumer<Mapped = T>) -> Result<bool> {
        loop {
            if consumer.is_commit_due() {
                self.ledger.check()?;
                with_helpers(&self.engine, &self.outputs, || consumer.commit_so_far())?;
                self.ledger.commit_so_far()?;
            }
            let Some(outputs) = &mut self.outputs else {
                match self.begin_round(consumer)? {
                    true => continue,
                    false => return Ok(false),
                }
            };
            self.rules.iter_mut().for_each(|it| it.look(&self.engine));
            let (helpers, ledger) = (outputs.helpers(), &mut self.ledger);
            let mut consume = |chunk: ChunkOutput<T>| {
                let input = &chunk.source;
                ledger.write_rejects(&chunk.rejects)?;
                ledger.count((input.position, &input.name, input.format), &chunk.tally)?;
                Helpers::lend(helpers.clone(), || {
                    chunk.rows.map_or(Ok(()), |rows| consumer.accept(rows))?;
                    consumer.end_chunk(input, &chunk.tally, &chunk.rejects)
                })
            };
            let Some(chunk) = outputs.next(&mut consume)? else {
                self.remembered = self
                    .outputs
                    .take()
                    .and_then(OrderedOutputs::into_remembered);
                continue;
            };
            return consume(chunk).map(|()| true);
        }
    }

    /// False if there is none left.
    fn begin_round<C: Consumer<Mapped = T>>(&mut self, consumer: &mut C) -> Result<bool> {
        let limit = self.engine.config.filters.limit;
        let room = limit.map(|limit| limit.saturating_sub(self.summary().rows_written));
        if room == Some(0) {
            return Ok(false);
        }
        let Some(tasks) = consumer.next_round(&self.engine, &mut self.unread)? else {
            return Ok(false);
        };
        if tasks.is_empty() {
            return Ok(true);
        }
        self.rules.iter_mut().for_each(|it| it.look(&self.engine));
        let (engine, mapper) = (&self.engine, self.mapper.clone());
        let earlier = match self.remembered.take() {
            Some(remembered) => Some(EarlierRows::Remembered(remembered)),
            None if engine.config.looks_back() => {
                Some(EarlierRows::Stored(self.seen.clone(), consumer.finished()?))
            }
            None => room.map(|_| EarlierRows::Remembered(Remembered::default())),
        };
        let mut outputs = match earlier {
            Some(earlier) => OrderedOutputs::First(
                FirstRows::start(engine, tasks, (earlier, room), mapper)?.into(),
            ),
            None if C::COUNTS_AS_THREAD && SingleThread::<T>::suits(engine, &tasks) => {
                OrderedOutputs::SingleThread(SingleThread::new(engine, tasks, mapper).into())
            }
            None => OrderedOutputs::All(Workers::start(engine, tasks, mapper)?.into()),
        };
        if !C::COUNTS_AS_THREAD {
            outputs.serve_outside_consumer();
        }
        self.outputs = Some(outputs);
        Ok(true)
    }
}

/// Lends the workers to a consumer's `step`. Between rounds there are none, so some are started.
fn with_helpers<T: Send + 'static>(
    engine: &Engine,
    outputs: &Option<OrderedOutputs<T>>,
    step: impl FnOnce() -> Result<()>,
) -> Result<()> {
    match outputs {
        Some(outputs) => Helpers::lend(outputs.helpers(), step),
        None if engine.config.resources.threads() == 1 => step(),
        None => {
            let workers = Workers::without_tasks(engine)?;
            Helpers::lend(Some(workers.helpers.clone()), step)
        }
    }
}
