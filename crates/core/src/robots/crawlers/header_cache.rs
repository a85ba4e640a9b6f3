//! Remembers something about each User-Agent header, since a log repeats a few thousand.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{
    prefetch::{CACHE_LINE, prefetch},
    text::rough_hash,
};

/// Past this many bytes, all headers are forgotten.
const CACHED_BYTES: usize = 2 << 20;
const RECENT_BITS: u32 = 12;
/// The first headers to come are mostly the commonest.
const PREFETCHED_LINES: usize = 2048;

/// Where a header starts, in steps as long as a cache line.
type Line = u16;
const _: () = assert!(CACHED_BYTES / CACHE_LINE <= Line::MAX as usize);

/// A look-up mostly waits for memory. So it reads one small table, and then asks for a header
/// and its value at once.
#[derive(Debug, Default)]
pub struct HeaderCache<T> {
    /// All of them, each from the start of a line.
    headers: Vec<u8>,
    /// For each line, the length and the value of the header that is on it.
    values: Vec<(u32, T)>,
    all: HashTable<Line>,
    /// Some of `all`, by [`rough_hash`]. Most headers are found here, and need no full hash.
    recent: Vec<Line>,
    hasher: RandomState,
}

#[inline(always)]
fn header_at<'a, T>(line: Line, headers: &'a [u8], values: &[(u32, T)]) -> &'a [u8] {
    let line = usize::from(line);
    &headers[line * CACHE_LINE..][..values[line].0 as usize]
}

impl<T: Copy> HeaderCache<T> {
    #[inline(always)]
    pub fn get(&mut self, header: &str) -> Option<T> {
        let header = header.as_bytes();
        let slot = rough_hash(header, RECENT_BITS);
        let line = usize::from(*self.recent.get(slot)?);
        let ((length, value), start) = (self.values[line], line * CACHE_LINE);
        // By the length of `header`, so that the comparing need not wait for `values`.
        let same_start = self.headers.get(start..start + header.len()) == Some(header);
        match same_start && length as usize == header.len() {
            true => Some(value),
            false => self.look_up(header, slot),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, header: &[u8], slot: usize) -> Option<T> {
        let line = self.find(header)?;
        self.recent[slot] = line;
        Some(self.values[usize::from(line)].1)
    }

    fn find(&self, header: &[u8]) -> Option<Line> {
        let is_it = |&line: &Line| header_at(line, &self.headers, &self.values) == header;
        self.all.find(self.hasher.hash_one(header), is_it).copied()
    }

    /// Brings what most look-ups read into the cache, before many of them.
    pub fn prefetch(&self) {
        let lines = self.headers.iter().step_by(CACHE_LINE).zip(&self.values);
        let first = lines.take(PREFETCHED_LINES);
        prefetch(first.map(|(byte, value)| byte ^ value.0 as u8));
    }

    /// Gives `value` back.
    pub fn set(&mut self, header: &str, value: T) -> T {
        let header = header.as_bytes();
        if let Some(line) = self.find(header) {
            self.values[usize::from(line)].1 = value;
        } else if header.len() <= CACHED_BYTES {
            if self.headers.len() + size_of_val(self.values.as_slice()) > CACHED_BYTES {
                self.headers.clear();
                self.values.clear();
                self.all.clear();
                self.recent.clear();
            }
            self.recent.resize(1 << RECENT_BITS, 0);
            let line = self.values.len();
            let lines = line + header.len().div_ceil(CACHE_LINE).max(1);
            self.headers.extend_from_slice(header);
            self.headers.resize(lines * CACHE_LINE, 0);
            self.values.resize(lines, (header.len() as u32, value));
            let hash =
                |&line: &Line| (self.hasher).hash_one(header_at(line, &self.headers, &self.values));
            let line = line as Line;
            self.all.insert_unique(hash(&line), line, hash);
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
            cache.set("", 8);
            let found = ["b", "ab", "a", "a", "a\0", ""].map(|header| cache.get(header));
            assert_eq!(
                found,
                [Some(7), None, Some(value), Some(value), None, Some(8)]
            );
        }
        cache.set(&"x".repeat(CACHED_BYTES), 3);
        cache.set("c", 4);
        assert_eq!(["a", "c"].map(|header| cache.get(header)), [None, Some(4)]);
    }
}
