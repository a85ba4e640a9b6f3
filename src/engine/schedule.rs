//! Who may read what next, and which output is due: the order and the memory budget.
//!
//! This is only the state. [`super::pool`] holds it in a lock and runs the threads.

use std::collections::VecDeque;

use super::{chunk_output::ChunkOutput, chunk_step::Reader, task::Task};
use crate::{error::Result, offload::Closure};

/// A reader offers far fewer closures at a time, so older ones than this it has run itself.
const MOST_FOR_IDLE: usize = 256;

pub(super) enum Work {
    Chunk(Ticket, Reader),
    Closure(Closure),
}

/// The place of a chunk in the order: its input, and its number there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ticket {
    pub input: usize,
    chunk: usize,
    /// Whether the outputs of its input were the next to be taken, when it was begun.
    pub is_due: bool,
}

struct Slot<T> {
    outputs: VecDeque<Result<ChunkOutput<T>>>,
    is_complete: bool,
}

/// An input that has been begun, and whose outputs have not all been taken.
struct Lane<T> {
    /// `None` while a worker reads, and after the end.
    reader: Option<Reader>,
    has_ended: bool,
    /// The chunks that were begun and not yet taken; the first has the number `first_chunk`.
    slots: VecDeque<Slot<T>>,
    first_chunk: usize,
}

pub(super) struct Schedule<T> {
    /// Work that the consumer hands back to the workers.
    pub closures: VecDeque<Closure>,
    /// Work that a reader offers to workers that have nothing else to do.
    for_idle: VecDeque<Closure>,
    unopened: std::vec::IntoIter<Task>,
    /// The first is the input `first_input`, whose outputs are due.
    lanes: VecDeque<Lane<T>>,
    first_input: usize,
    /// The memory of the outputs that wait, and how much of it inputs that are not due may fill.
    held: usize,
    budget: usize,
    threads: usize,
}

impl<T> Schedule<T> {
    pub fn new(tasks: Vec<Task>, threads: usize, budget: usize) -> Self {
        Self {
            closures: VecDeque::new(),
            for_idle: VecDeque::new(),
            unopened: tasks.into_iter(),
            lanes: VecDeque::new(),
            first_input: 0,
            held: 0,
            budget,
            threads,
        }
    }

    /// Closures go first, since they are nearer the output.
    pub fn begin_work(&mut self) -> Option<Work> {
        let closure = self.closures.pop_front().map(Work::Closure);
        let chunk = |(ticket, reader)| Work::Chunk(ticket, reader);
        (closure.or_else(|| self.begin_chunk().map(chunk)))
            .or_else(|| self.for_idle.pop_front().map(Work::Closure))
    }

    pub fn offer_to_idle(&mut self, closure: Closure) {
        if self.for_idle.len() == MOST_FOR_IDLE {
            self.for_idle.pop_front();
        }
        self.for_idle.push_back(closure);
    }

    /// The earliest input that nobody is reading, if there is room for one more of its chunks.
    /// A later input is never taken in its place, so the oldest chunk can always finish.
    fn begin_chunk(&mut self) -> Option<(Ticket, Reader)> {
        let free = self.lanes.iter().position(|lane| lane.reader.is_some());
        let position = free.unwrap_or(self.lanes.len());
        let begun = self.lanes.get(position).map_or(0, |lane| lane.slots.len());
        let has_room = match position {
            0 => begun < self.threads || (begun < 4 * self.threads && self.held < self.budget),
            _ => self.held < self.budget,
        };
        if !has_room {
            return None;
        }
        if free.is_none() {
            let is_reading = self.lanes.back().is_some_and(|lane| !lane.has_ended);
            if is_reading && self.unopened.as_slice().first()?.follows_previous {
                return None;
            }
            let reader = Some(Reader::Closed(self.unopened.next()?));
            self.lanes.push_back(Lane {
                reader,
                has_ended: false,
                slots: VecDeque::new(),
                first_chunk: 0,
            });
        }
        let lane = &mut self.lanes[position];
        let ticket = Ticket {
            input: self.first_input + position,
            chunk: lane.first_chunk + begun,
            is_due: position == 0,
        };
        lane.slots.push_back(Slot {
            outputs: VecDeque::new(),
            is_complete: false,
        });
        Some((ticket, lane.reader.take()?))
    }

    /// The chunk has been read. `reader` is `None` if the input has no more.
    pub fn end_read(&mut self, ticket: Ticket, reader: Option<Reader>) {
        let lane = &mut self.lanes[ticket.input - self.first_input];
        lane.has_ended = reader.is_none();
        lane.reader = reader;
    }

    fn slot(&mut self, ticket: Ticket) -> &mut Slot<T> {
        let lane = &mut self.lanes[ticket.input - self.first_input];
        &mut lane.slots[ticket.chunk - lane.first_chunk]
    }

    pub fn put(&mut self, ticket: Ticket, output: Result<ChunkOutput<T>>, is_last: bool) {
        self.held += output.as_ref().map_or(0, |output| output.size);
        let slot = self.slot(ticket);
        slot.outputs.push_back(output);
        slot.is_complete = is_last;
    }

    /// Whether a chunk that has more to give may go on.
    pub fn has_room_for_more(&mut self, ticket: Ticket) -> bool {
        self.held < self.budget || self.slot(ticket).outputs.is_empty()
    }

    pub fn has_output_due(&self) -> bool {
        self.lanes
            .front()
            .and_then(|lane| lane.slots.front())
            .is_some_and(|slot| !slot.outputs.is_empty())
    }

    pub fn take_output_due(&mut self) -> Option<Result<ChunkOutput<T>>> {
        let lane = self.lanes.front_mut()?;
        let slot = lane.slots.front_mut()?;
        let output = slot.outputs.pop_front()?;
        self.held -= output.as_ref().map_or(0, |output| output.size);
        if slot.is_complete && slot.outputs.is_empty() {
            lane.slots.pop_front();
            lane.first_chunk += 1;
        }
        if lane.has_ended && lane.slots.is_empty() {
            self.lanes.pop_front();
            self.first_input += 1;
        }
        Some(output)
    }

    pub fn is_done(&self) -> bool {
        self.lanes.is_empty() && self.unopened.len() == 0
    }
}
