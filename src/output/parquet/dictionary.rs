//! The distinct values of a column, numbered in the order they came.

use std::{hash::BuildHasher, sync::LazyLock};

use foldhash::fast::RandomState;
use hashbrown::{HashTable, hash_table::Entry};

use crate::text::same_bytes;

/// Shared, so that a value hashed in a worker need not be hashed again by the writer.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[derive(Default)]
pub(super) struct Dictionary {
    bytes: Vec<u8>,
    /// Each value's hash, start and end in `bytes`.
    entries: Vec<(u64, u32, u32)>,
    numbers: HashTable<u32>,
}

impl Dictionary {
    /// The number of `value`, which is added if it is new.
    #[inline]
    pub fn number(&mut self, value: &[u8]) -> u32 {
        self.number_hashed(value, HASHER.hash_one(value))
    }

    #[inline]
    fn number_hashed(&mut self, value: &[u8], hash: u64) -> u32 {
        let Self {
            bytes,
            entries,
            numbers,
        } = self;
        let is_value = |&number: &u32| {
            let (_, start, end) = entries[number as usize];
            same_bytes(&bytes[start as usize..end as usize], value)
        };
        match numbers.entry(hash, is_value, |&number| entries[number as usize].0) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let start = bytes.len() as u32;
                bytes.extend_from_slice(value);
                entries.push((hash, start, bytes.len() as u32));
                *entry.insert(entries.len() as u32 - 1).get()
            }
        }
    }

    /// Adds the values of `other`, and gives the number that each has here.
    pub fn merge(&mut self, other: &Self) -> Vec<u32> {
        other
            .values()
            .zip(&other.entries)
            .map(|(value, entry)| self.number_hashed(value, entry.0))
            .collect()
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.entries
            .iter()
            .map(|&(_, start, end)| &self.bytes[start as usize..end as usize])
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + self.entries.len() * 24
    }
}
