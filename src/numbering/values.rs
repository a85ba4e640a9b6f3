//! Values by number, in one buffer.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Values {
    /// As a Parquet page has them: a text after its length, a number as it lies in memory.
    pub bytes: Vec<u8>,
    /// Where each value ends in `bytes`, and its hash.
    pub entries: Vec<(u32, u32)>,
    /// The bytes that a length takes: 4 for text, else 0.
    pub prefix: usize,
}

impl Values {
    /// With room for `count` values of `bytes` in all.
    pub fn new(is_text: bool, count: usize, bytes: usize) -> Self {
        let prefix = if is_text { 4 } else { 0 };
        Self {
            bytes: Vec::with_capacity(bytes + count * prefix),
            entries: Vec::with_capacity(count),
            prefix,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    fn start(&self, number: u32) -> usize {
        let before = self.entries.get((number as usize).wrapping_sub(1));
        before.map_or(0, |entry| entry.0 as usize)
    }

    /// Some neighbouring values in Parquet's plain encoding.
    #[inline(always)]
    pub fn plain(&self, numbers: Range<u32>) -> &[u8] {
        &self.bytes[self.start(numbers.start)..self.start(numbers.end)]
    }

    /// Where a value lies in `bytes`.
    #[inline(always)]
    pub fn range(&self, number: u32) -> Range<usize> {
        self.start(number) + self.prefix..self.entries[number as usize].0 as usize
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &[u8] {
        &self.bytes[self.range(number)]
    }

    pub fn hashes(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.1)
    }

    /// Adds `value`, whether or not it is new, and gives its number.
    #[inline(always)]
    pub fn push(&mut self, value: &[u8], hash: u32) -> u32 {
        if self.prefix > 0 {
            (self.bytes).extend_from_slice(&(value.len() as u32).to_le_bytes());
        }
        self.bytes.extend_from_slice(value);
        self.entries.push((self.bytes.len() as u32, hash));
        self.len() as u32 - 1
    }

    /// Adds all of `other`, whose numbers then follow those so far.
    pub fn append(&mut self, other: &Self) {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(&other.bytes);
        (self.entries).extend(other.entries.iter().map(|&(end, hash)| (start + end, hash)));
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(self.entries.as_slice())
    }
}
