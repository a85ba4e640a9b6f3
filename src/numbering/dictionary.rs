//! A table that gives equal values one number.

use std::{
    hash::{BuildHasher, Hasher},
    sync::LazyLock,
};

use foldhash::fast::RandomState;

use super::Values;
use crate::text::same_bytes;

/// Shared, so that a value that was hashed for its batch is not hashed again for its row group.
/// It differs from run to run, so no byte of a file may depend on a hash.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[inline(always)]
pub(crate) fn hash(value: &[u8]) -> u32 {
    let mut hasher = HASHER.build_hasher();
    hasher.write(value);
    hasher.finish() as u32
}

/// A number that the distinct values among at most `count` are sure to reach, and pass by about 3%.
pub(crate) fn at_least_distinct(hashes: impl Iterator<Item = u32>, count: usize) -> usize {
    let mut seen = vec![0_u64; (count / 4).next_power_of_two()];
    let last = seen.len() - 1;
    hashes.for_each(|hash| seen[(hash >> 6) as usize & last] |= 1 << (hash % 64));
    seen.iter().map(|word| word.count_ones() as usize).sum()
}

/// Distinct values, numbered in the order they came.
///
/// Its table is a plain one: hashbrown's took more instructions for each value.
pub(crate) struct Dictionary {
    pub values: Values,
    /// A power of two of them, at most half in use. The bottom bits of a hash give the first to try.
    /// One that is in use has the top bits of the hash, and below them the value's number plus one.
    slots: Vec<u32>,
}

/// The numbers of the values that may have one hash. It ends at the slot that a new value would get.
struct Probe {
    at: usize,
    hash: u32,
}

impl Probe {
    #[inline(always)]
    fn next(&mut self, slots: &[u32]) -> Option<u32> {
        let bottom = slots.len() - 1;
        loop {
            self.at = (self.at + 1) & bottom;
            let slot = Some(slots[self.at]).filter(|&slot| slot != 0)?;
            if (slot ^ self.hash) as usize <= bottom {
                return Some((slot & bottom as u32) - 1);
            }
        }
    }

    #[inline(always)]
    fn new(hash: u32) -> Self {
        Self {
            at: hash as usize,
            hash,
        }
    }

    #[inline(always)]
    fn take_slot(self, slots: &mut [u32], number: u32) {
        slots[self.at] = self.hash & !(slots.len() as u32 - 1) | (number + 1);
    }
}

impl Dictionary {
    /// `room` is empty.
    pub fn new(room: Values) -> Self {
        Self {
            slots: vec![0; (2 * room.entries.capacity() + 2).next_power_of_two()],
            values: room,
        }
    }

    /// The number of `value`, which is added if it is new.
    #[inline(always)]
    pub fn number(&mut self, value: &[u8]) -> u32 {
        let mut probe = Probe::new(hash(value));
        while let Some(number) = probe.next(&self.slots) {
            if same_bytes(self.values.get(number), value) {
                return number;
            }
        }
        self.values.push(value, probe.hash);
        self.index_last(probe)
    }

    #[inline(always)]
    fn index_last(&mut self, probe: Probe) -> u32 {
        let number = self.values.len() as u32 - 1;
        match 2 * self.values.len() < self.slots.len() {
            true => probe.take_slot(&mut self.slots, number),
            false => self.grow(),
        }
        number
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; 4 * self.slots.len()];
        for (number, hash) in (0..).zip(self.values.hashes()) {
            let mut probe = Probe::new(hash);
            while probe.next(&self.slots).is_some() {}
            probe.take_slot(&mut self.slots, number);
        }
    }

    /// Adds the new values of `other`, and appends to `numbers` what each of its values has here.
    pub fn merge(&mut self, other: &Values, numbers: &mut Vec<u32>) {
        // With no branch between them, the slots come from memory side by side.
        let first_slot = |hash: u32| self.slots[hash as usize & (self.slots.len() - 1)];
        std::hint::black_box(other.hashes().fold(0, |all, hash| all | first_slot(hash)));
        // New neighbours are copied together: those in these bytes of `other` are still to come.
        let mut owed = 0..0;
        'values: for (number, &(end, hash)) in (0..).zip(&other.entries) {
            let (values, mut probe) = (&mut self.values, Probe::new(hash));
            while let Some(known) = probe.next(&self.slots) {
                if !owed.is_empty() {
                    values.bytes.extend_from_slice(&other.bytes[owed.clone()]);
                    owed.start = owed.end;
                }
                if same_bytes(values.get(known), other.get(number)) {
                    numbers.push(known);
                    owed = end as usize..end as usize;
                    continue 'values;
                }
            }
            owed.end = end as usize;
            let end = values.bytes.len() + owed.len();
            values.entries.push((end as u32, hash));
            numbers.push(self.index_last(probe));
        }
        self.values.bytes.extend_from_slice(&other.bytes[owed]);
    }
}
