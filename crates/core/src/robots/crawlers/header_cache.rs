//! Remembers something about each User-Agent header, since a log repeats a few thousand.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{
    prefetch::{CACHE_LINE, prefetch},
    text::rough_hash,
};

/// Past this many bytes of headers, all are forgotten.
const CACHED_BYTES: usize = 2 << 20;
const RECENT_BITS: u32 = 11;
/// The first headers to come are mostly the commonest.
const PREFETCHED_BYTES: usize = 128 << 10;

#[derive(Debug, Default)]
pub struct HeaderCache<T> {
    /// All of them, one after another.
    headers: Vec<u8>,
    entries: HashTable<Entry<T>>,
    /// Some of `entries`, by [`rough_hash`]. Most headers are found here, and need no full hash.
    recent: Vec<Option<Entry<T>>>,
    hasher: RandomState,
}

#[derive(Debug, Clone, Copy)]
struct Entry<T> {
    start: u32,
    end: u32,
    value: T,
}

impl<T> Entry<T> {
    #[inline(always)]
    fn header<'a>(&self, headers: &'a [u8]) -> &'a [u8] {
        &headers[self.start as usize..self.end as usize]
    }
}

impl<T: Copy> HeaderCache<T> {
    #[inline]
    pub fn get(&mut self, header: &str) -> Option<T> {
        let (header, slot) = (
            header.as_bytes(),
            rough_hash(header.as_bytes(), RECENT_BITS),
        );
        match self.recent.get(slot) {
            Some(Some(entry)) if entry.header(&self.headers) == header => Some(entry.value),
            _ => self.look_up(header, slot),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, header: &[u8], slot: usize) -> Option<T> {
        let is_it = |entry: &Entry<T>| entry.header(&self.headers) == header;
        let entry = *self.entries.find(self.hasher.hash_one(header), is_it)?;
        self.recent.resize(1 << RECENT_BITS, None);
        self.recent[slot] = Some(entry);
        Some(entry.value)
    }

    /// Brings what most look-ups read into the cache, before many of them.
    pub fn prefetch(&self) {
        prefetch(self.recent.iter().map(|entry| entry.is_some().into()));
        let first = self.headers.iter().take(PREFETCHED_BYTES);
        prefetch(first.step_by(CACHE_LINE).copied());
    }

    /// Gives `value` back.
    pub fn set(&mut self, header: &str, value: T) -> T {
        let (header, hash) = (header.as_bytes(), self.hasher.hash_one(header.as_bytes()));
        if let Some(recent) = self.recent.get_mut(rough_hash(header, RECENT_BITS)) {
            *recent = None;
        }
        let is_it = |entry: &Entry<T>| entry.header(&self.headers) == header;
        if let Some(earlier) = self.entries.find_mut(hash, is_it) {
            earlier.value = value;
        } else if header.len() <= CACHED_BYTES {
            if self.headers.len() + self.entries.len() * size_of::<Entry<T>>() > CACHED_BYTES {
                self.headers.clear();
                self.entries.clear();
                self.recent.clear();
            }
            let start = self.headers.len() as u32;
            self.headers.extend_from_slice(header);
            let end = self.headers.len() as u32;
            let rehash = |entry: &Entry<T>| self.hasher.hash_one(entry.header(&self.headers));
            (self.entries).insert_unique(hash, Entry { start, end, value }, rehash);
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_last_value_of_a_header_until_it_is_full() {
        let mut cache = HeaderCache::default();
        for value in [1, 2] {
            cache.set("a", value);
            cache.set("b", 7);
            let found = ["b", "ab", "a", "a"].map(|header| cache.get(header));
            assert_eq!(found, [Some(7), None, Some(value), Some(value)]);
        }
        cache.set(&"x".repeat(CACHED_BYTES), 3);
        cache.set("c", 4);
        assert_eq!(["a", "c"].map(|header| cache.get(header)), [None, Some(4)]);
    }
}
