//! Remembers something about each User-Agent header, since a log repeats a few thousand.

use std::sync::Arc;

use foldhash::HashMap;

use crate::text::rough_hash;

/// Past this many bytes of headers, all are forgotten.
const CACHED_BYTES: usize = 2 << 20;
const RECENT_BITS: u32 = 10;

#[derive(Debug, Default)]
pub struct HeaderCache<T> {
    values: HashMap<Arc<str>, T>,
    bytes: usize,
    /// Some of `values`, by [`rough_hash`]. Most headers are found here, and need no full hash.
    recent: Vec<Option<(Arc<str>, T)>>,
}

impl<T: Copy> HeaderCache<T> {
    #[inline]
    pub fn get(&mut self, header: &str) -> Option<T> {
        let slot = rough_hash(header.as_bytes(), RECENT_BITS);
        match self.recent.get(slot) {
            Some(Some((known, value))) if **known == *header => Some(*value),
            _ => self.look_up(header, slot),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, header: &str, slot: usize) -> Option<T> {
        let (known, &value) = self.values.get_key_value(header)?;
        self.recent.resize(1 << RECENT_BITS, None);
        self.recent[slot] = Some((Arc::clone(known), value));
        Some(value)
    }

    /// Gives `value` back.
    pub fn set(&mut self, header: &str, value: T) -> T {
        if let Some(recent) = (self.recent).get_mut(rough_hash(header.as_bytes(), RECENT_BITS)) {
            *recent = None;
        }
        if let Some(earlier) = self.values.get_mut(header) {
            *earlier = value;
            return value;
        }
        if self.bytes > CACHED_BYTES {
            self.values.clear();
            self.recent.clear();
            self.bytes = 0;
        }
        self.bytes += header.len() + size_of::<(Arc<str>, T)>();
        self.values.insert(header.into(), value);
        value
    }
}
