//! The places in a log that its fields are cut at, found in one vector pass ahead of the lines.

use crate::search::{Search, WIDTH};

/// A line with more marks than this may not be shown them all.
const AT_LEAST: usize = 32;
/// So few are found at a time that their text stays in the first-level cache.
const BATCH: usize = 512;

/// Where each quote, backslash, `[` and control character is in one text.
pub(super) struct Marks {
    /// `places[next..end]` are still to come.
    places: [u32; BATCH + WIDTH + 4],
    next: usize,
    end: usize,
    searched: usize,
}

impl Default for Marks {
    fn default() -> Self {
        Self {
            places: [0; _],
            next: 0,
            end: 0,
            searched: 0,
        }
    }
}

impl Marks {
    /// The first marks from `start` on, which is never less than at the call before. Those in the
    /// last 64 bytes of `text` may be left out.
    #[inline(always)]
    pub fn from(&mut self, search: impl Search, text: &[u8], start: usize) -> &[u32] {
        while self.next < self.end && (self.places[self.next] as usize) < start {
            self.next += 1;
        }
        if self.end - self.next < AT_LEAST {
            self.search_on(search, text, start);
        }
        &self.places[self.next..self.end]
    }

    /// Passes over `count` of those.
    #[inline(always)]
    pub fn pass(&mut self, count: usize) {
        self.next += count;
    }

    #[inline(always)]
    fn search_on(&mut self, search: impl Search, text: &[u8], start: usize) {
        self.places.copy_within(self.next..self.end, 0);
        let (mut end, mut at) = (self.end - self.next, self.searched.max(start));
        let text = &text[..text.len().min(u32::MAX as usize)];
        for window in text.get(at..).unwrap_or_default().as_chunks().0 {
            if end >= BATCH {
                break;
            }
            let mut bits = search.mask_with_low(window, *b"\"\\[", b' ');
            let mut room = end;
            end += bits.count_ones() as usize;
            // Four at a time, whether or not there are so many: most windows then take one turn.
            loop {
                for place in &mut self.places[room..room + 4] {
                    *place = at as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                room += 4;
                if bits == 0 {
                    break;
                }
            }
            at += WIDTH;
        }
        (self.next, self.end, self.searched) = (0, end, at);
    }
}
