//! The worker threads. From outside, they give the outputs of a job's chunks in input order.

use std::{
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use arrow::array::RecordBatch;

use super::{
    chunk_output::ChunkOutput,
    mapper::Mapper,
    schedule::{Schedule, Ticket, Work},
    setup::Engine,
    task::Task,
    worker::Worker,
};
use crate::{
    error::{Error, Result},
    offload::{Closure, Helpers},
};

/// How long the consumer waits before it looks again whether the job was cancelled.
const POLL: Duration = Duration::from_millis(50);

struct State<T> {
    schedule: Schedule<T>,
    /// How many more threads may be busy. A thread holds a permit to read, work or consume.
    free_permits: usize,
    consumer_waits: bool,
    is_stopped: bool,
}

impl<T> State<T> {
    fn consumer_can_go(&self) -> bool {
        self.consumer_waits && (self.schedule.has_output_due() || self.schedule.is_done())
    }

    /// The consumer goes first, since it is what frees memory.
    fn has_permit_for_worker(&self) -> bool {
        self.free_permits > usize::from(self.consumer_can_go())
    }
}

struct Shared<T> {
    state: Mutex<State<T>>,
    workers: Condvar,
    consumer: Condvar,
}

impl<T> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self, state: &State<T>) {
        if state.free_permits > 0 {
            if state.consumer_can_go() {
                self.consumer.notify_one();
            }
            if state.has_permit_for_worker() {
                self.workers.notify_all();
            }
        }
    }

    /// Waits until a permit is free and `ready` gives something. `None` once the job is stopped.
    fn acquire<R>(
        &self,
        mut state: MutexGuard<'_, State<T>>,
        mut ready: impl FnMut(&mut Schedule<T>) -> Option<R>,
    ) -> Option<R> {
        while !state.is_stopped {
            if state.has_permit_for_worker()
                && let Some(result) = ready(&mut state.schedule)
            {
                state.free_permits -= 1;
                return Some(result);
            }
            state = self
                .workers
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Hands over an output and gives back the permit.
    fn put(
        &self,
        ticket: Ticket,
        output: Result<ChunkOutput<T>>,
        is_last: bool,
    ) -> MutexGuard<'_, State<T>> {
        let mut state = self.lock();
        state.schedule.put(ticket, output, is_last);
        state.free_permits += 1;
        self.wake(&state);
        state
    }
}

impl<T: Send + 'static> Shared<T> {
    /// The workers, as helpers that take closures from where `queue` puts them.
    fn helpers(self: &Arc<Self>, engine: &Engine, queue: fn(&mut Schedule<T>, Closure)) -> Helpers {
        let (shared, resources) = (Arc::clone(self), &engine.config.resources);
        Helpers {
            count: resources.threads() - 1,
            memory: resources.share(4),
            offer: Arc::new(move |closure| {
                let mut state = shared.lock();
                queue(&mut state.schedule, closure);
                shared.wake(&state);
            }),
        }
    }
}

/// The threads of a job. Dropping it stops them.
pub(super) struct Workers<T> {
    shared: Arc<Shared<T>>,
    engine: Engine,
    /// For the consumer, whose work goes before any more reading.
    pub helpers: Helpers,
    /// Whether the time between two calls of `next` counts against `--threads`.
    consumer_needs_permit: bool,
    consumer_has_permit: bool,
    /// The last task that ended as a bad file. Chunks of it that were begun since are dropped.
    skipped_task: Option<usize>,
}

impl<T: Send + 'static> Workers<T> {
    pub fn start(engine: &Engine, tasks: Vec<Task>, mapper: Mapper<T>) -> Result<Self> {
        let resources = &engine.config.resources;
        let threads = resources.threads();
        // The rest is for the workers' own buffers, the open row group and de-duplication.
        let schedule = Schedule::new(tasks, threads, resources.share(8));
        let state = State {
            schedule,
            free_permits: threads,
            consumer_waits: false,
            is_stopped: false,
        };
        let shared = Arc::new(Shared {
            state: Mutex::new(state),
            workers: Condvar::new(),
            consumer: Condvar::new(),
        });
        let workers = Self {
            helpers: shared.helpers(engine, |it, closure| it.closures.push_back(closure)),
            shared,
            engine: engine.clone(),
            consumer_needs_permit: true,
            consumer_has_permit: false,
            skipped_task: None,
        };
        for _ in 0..threads {
            let (shared, engine, mapper) =
                (Arc::clone(&workers.shared), engine.clone(), mapper.clone());
            // Never joined: one may be blocked on a pipe that nobody will close.
            let thread = std::thread::Builder::new().name("crawlsift".into());
            thread
                .spawn(move || work(&shared, &engine, &mapper))
                .map_err(|error| {
                    Error::options(format!("cannot start a thread: {error}"))
                        .hint("lower --threads")
                })?;
        }
        Ok(workers)
    }
}

impl Workers<RecordBatch> {
    /// Workers for closures alone. The caller is one of the busy threads.
    pub fn without_tasks(engine: &Engine) -> Result<Self> {
        let workers = Self::start(engine, Vec::new(), Mapper::identity())?;
        workers.shared.lock().free_permits -= 1;
        Ok(workers)
    }
}

impl<T> Workers<T> {
    pub fn serve_outside_consumer(&mut self) {
        self.consumer_needs_permit = false;
    }

    /// Has a worker do `closure` before any more reading, even after the last output.
    pub fn add_closure(&self, closure: Closure) {
        (self.helpers.offer)(closure);
    }

    pub fn stop(&self) {
        self.shared.lock().is_stopped = true;
        self.shared.workers.notify_all();
    }

    pub fn has_output_due(&self) -> bool {
        self.shared.lock().schedule.has_output_due()
    }

    /// The oldest closure that no worker has begun.
    pub fn take_closure(&self) -> Option<Closure> {
        self.shared.lock().schedule.closures.pop_front()
    }

    /// The next output; `None` at the end, and after an error.
    pub fn next(&mut self) -> Result<Option<ChunkOutput<T>>> {
        while let Some(output) = self.next_due()? {
            let task = Some(output.source.task);
            if task != self.skipped_task {
                self.skipped_task = task.filter(|_| output.tally.bad_file.is_some());
                return Ok(Some(output));
            }
        }
        Ok(None)
    }

    fn next_due(&mut self) -> Result<Option<ChunkOutput<T>>> {
        let shared = &*self.shared;
        let mut state = shared.lock();
        state.free_permits += usize::from(std::mem::take(&mut self.consumer_has_permit));
        let outcome = loop {
            if state.is_stopped {
                return Ok(None);
            } else if self.engine.control.cancel.is_cancelled() {
                break Err(Error::cancelled());
            } else if state.schedule.is_done()
                && (state.free_permits > 0 || !self.consumer_needs_permit)
            {
                break Ok(None);
            } else if (state.free_permits > 0 || !self.consumer_needs_permit)
                && let Some(output) = state.schedule.take_output_due()
            {
                break output.map(Some);
            }
            state.consumer_waits = true;
            shared.wake(&state);
            state = shared
                .consumer
                .wait_timeout(state, POLL)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        };
        state.consumer_waits = false;
        if outcome.is_ok() {
            self.consumer_has_permit = self.consumer_needs_permit;
            state.free_permits -= usize::from(self.consumer_has_permit);
            shared.wake(&state);
        } else {
            state.is_stopped = true;
            shared.workers.notify_all();
        }
        outcome
    }
}

impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        self.stop();
    }
}

fn work<T: Send + 'static>(shared: &Arc<Shared<T>>, engine: &Engine, mapper: &Mapper<T>) {
    let idle = shared.helpers(engine, Schedule::offer_to_idle);
    let mut worker = Worker::new(engine, mapper.form.clone());
    let mut state = shared.lock();
    while let Some(work) = shared.acquire(state, Schedule::begin_work) {
        let (ticket, reader) = match work {
            Work::Chunk(ticket, reader) => (ticket, reader),
            Work::Closure(closure) => {
                closure();
                state = shared.lock();
                state.free_permits += 1;
                shared.wake(&state);
                continue;
            }
        };
        // Only one input is read ahead, which bounds the memory for that.
        let helpers = ticket.is_due.then(|| idle.clone());
        let (chunk, rest) = Helpers::lend(helpers, || reader.read(ticket.input));
        {
            let mut state = shared.lock();
            state.schedule.end_read(ticket, rest);
            shared.wake(&state);
        }
        let last = chunk.process(&mut worker, mapper, &mut |output| {
            let state = shared.put(ticket, Ok(output), false);
            shared
                .acquire(state, |schedule| {
                    schedule.has_room_for_more(ticket).then_some(())
                })
                .ok_or_else(Error::cancelled)
        });
        state = shared.put(ticket, last, true);
    }
}
