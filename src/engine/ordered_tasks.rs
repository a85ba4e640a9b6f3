//! Work that the consumer hands back to the workers, and collects in order.

use std::{
    collections::VecDeque,
    sync::mpsc::{Receiver, TryRecvError, sync_channel},
};

use super::{chunk_step::caught, pool::Workers, setup::Engine};
use crate::error::{Error, Result};

/// Runs `map` on each of `items` in the engine's threads, and gives the results to `accept` in
/// order. So the first error is the same at any number of threads.
pub(crate) fn map_in_order<I: Send + 'static, R: Send + 'static>(
    engine: &Engine,
    items: impl Iterator<Item = I>,
    map: impl Fn(I) -> Result<R> + Clone + Send + 'static,
    mut accept: impl FnMut(R),
) -> Result<()> {
    let workers = Workers::without_tasks(engine)?;
    let mut pending = OrderedTasks::new(engine.config.resources.threads() + 1, usize::MAX);
    let mut items = items.fuse();
    loop {
        while pending.has_room()
            && let Some(item) = items.next()
        {
            let map = map.clone();
            pending.add(&workers, 0, move || map(item));
        }
        match pending.take(&workers)? {
            Some(result) => accept(result),
            None => return Ok(()),
        }
    }
}

/// Closures that the workers run, and whose results are taken in the order that they were added.
pub(super) struct OrderedTasks<R> {
    /// Oldest first, each with the memory that it holds.
    results: VecDeque<(Receiver<Result<R>>, usize)>,
    most: usize,
    budget: usize,
}

impl<R: Send + 'static> OrderedTasks<R> {
    /// There is room for `most` closures at a time, or for fewer that fill `budget`.
    pub fn new(most: usize, budget: usize) -> Self {
        Self {
            results: VecDeque::new(),
            most,
            budget,
        }
    }

    pub fn has_room(&self) -> bool {
        let held: usize = self.results.iter().map(|(_, size)| size).sum();
        self.results.is_empty() || (self.results.len() < self.most && held < self.budget)
    }

    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
    }

    pub fn clear(&mut self) {
        self.results.clear();
    }

    pub fn add<T>(
        &mut self,
        workers: &Workers<T>,
        size: usize,
        job: impl FnOnce() -> Result<R> + Send + 'static,
    ) {
        let (sender, receiver) = sync_channel(1);
        self.results.push_back((receiver, size));
        workers.add_closure(Box::new(move || drop(sender.send(caught(job)))));
    }

    /// The result of the oldest closure. Until it is there, this thread runs closures too.
    pub fn take<T>(&mut self, workers: &Workers<T>) -> Result<Option<R>> {
        let Some((receiver, _)) = self.results.pop_front() else {
            return Ok(None);
        };
        let result = loop {
            match receiver.try_recv() {
                Err(TryRecvError::Empty) => match workers.take_closure() {
                    Some(closure) => closure(),
                    None => break receiver.recv().ok(),
                },
                received => break received.ok(),
            }
        };
        result
            .ok_or_else(|| Error::internal("a result of the workers was lost"))?
            .map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config::Config, engine::Control};

    #[test]
    fn results_keep_their_order_and_a_panic_is_an_error() {
        for threads in [1, 3] {
            let mut config = Config::default();
            config.resources.threads = Some(threads);
            let engine = Engine::new(config, &Control::default()).unwrap();
            let double = |number: u32| {
                assert!(number != 40, "on purpose");
                Ok(2 * number)
            };
            let mut taken = Vec::new();
            let error = map_in_order(&engine, 0..100, double, |it| taken.push(it)).unwrap_err();
            assert!(error.to_string().contains("panicked"), "{error}");
            assert_eq!(taken, Vec::from_iter((0..80).step_by(2)));
        }
    }
}
