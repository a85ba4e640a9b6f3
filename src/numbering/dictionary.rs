//! A table that gives equal values one number.

use std::{
    hash::{BuildHasher, Hasher},
    mem,
    sync::LazyLock,
};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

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
pub(crate) struct Dictionary {
    pub values: Values,
    numbers: HashTable<u32>,
}

/// The table takes its tags from the top bits, and its places from the bottom ones.
#[inline(always)]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Dictionary {
    /// `room` is empty.
    pub fn new(room: Values) -> Self {
        Self {
            numbers: HashTable::with_capacity(room.entries.capacity()),
            values: room,
        }
    }

    /// Starts again in `room`, and gives the values so far.
    pub fn restart(&mut self, room: Values) -> Values {
        self.numbers.clear();
        mem::replace(&mut self.values, room)
    }

    /// The number of `value`, which is added if it is new.
    #[inline(always)]
    pub fn number(&mut self, value: &[u8]) -> u32 {
        let hash = hash(value);
        // A loop, since the compiler leaves the test of `find` as a call.
        for &number in self.numbers.iter_hash(widened(hash)) {
            if same_bytes(self.values.get(number), value) {
                return number;
            }
        }
        self.values.push(value, hash);
        self.index_last(hash)
    }

    #[inline(always)]
    fn index_last(&mut self, hash: u32) -> u32 {
        let entries = &self.values.entries;
        let hash_of = |&number: &u32| widened(entries[number as usize].1);
        let number = entries.len() as u32 - 1;
        self.numbers.insert_unique(widened(hash), number, hash_of);
        number
    }

    /// Adds the new values of `other`, and appends to `numbers` what each of its values has here.
    pub fn merge(&mut self, other: &Values, numbers: &mut Vec<u32>) {
        // New neighbours are copied together: those in these bytes of `other` are still to come.
        let mut owed = 0..0;
        'values: for (number, &(end, hash)) in (0..).zip(&other.entries) {
            let values = &mut self.values;
            for &known in self.numbers.iter_hash(widened(hash)) {
                if values.entries[known as usize].1 != hash {
                    continue;
                }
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
            numbers.push(self.index_last(hash));
        }
        self.values.bytes.extend_from_slice(&other.bytes[owed]);
    }
}
