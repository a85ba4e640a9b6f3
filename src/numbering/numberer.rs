//! Numbering a column's texts row by row, so that one that repeats is never copied.

use std::mem;

use super::{Dictionary, Values};
use crate::text::{rough_hash, same_bytes};

/// The key of a row that has no text.
pub(crate) const NULL: u32 = u32::MAX;

const RECENT_BITS: u32 = 11;

/// A column of text.
pub(crate) struct NumberedText {
    /// For each row, the number of its text, or [`NULL`].
    pub keys: Vec<u32>,
    /// Each is the text of some row. They need not be distinct.
    pub values: Values,
}

pub(crate) struct Numberer {
    pub keys: Vec<u32>,
    dictionary: Dictionary,
    /// By [`rough_hash`], the number that was last given. It is only a guess, and so never cleared.
    recent: Box<[u16; 1 << RECENT_BITS]>,
}

impl Default for Numberer {
    fn default() -> Self {
        Self::new(0, Values::new(true, 0, 0))
    }
}

impl Numberer {
    /// `room` is empty.
    pub fn new(rows: usize, room: Values) -> Self {
        Self {
            keys: Vec::with_capacity(rows),
            dictionary: Dictionary::new(room),
            recent: Box::new([0; _]),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, text: Option<&[u8]>) {
        let key = text.map_or(NULL, |text| self.number(text));
        self.keys.push(key);
    }

    /// The number of `text`, which must then become the key of a row.
    #[inline(never)]
    pub fn number(&mut self, text: &[u8]) -> u32 {
        let slot = rough_hash(text, RECENT_BITS);
        let (guess, values) = (u32::from(self.recent[slot]), self.values());
        if (guess as usize) < values.len() && same_bytes(values.get(guess), text) {
            return guess;
        }
        self.look_up(text, slot)
    }

    #[inline(never)]
    fn look_up(&mut self, text: &[u8], slot: usize) -> u32 {
        let number = self.dictionary.number(text);
        self.recent[slot] = number as u16;
        number
    }

    #[inline(always)]
    pub fn values(&self) -> &Values {
        &self.dictionary.values
    }

    pub fn into_text(self) -> NumberedText {
        NumberedText {
            keys: self.keys,
            values: self.dictionary.values,
        }
    }

    /// The rows so far. It is left empty, with room for a few more than those.
    pub fn finish(&mut self) -> NumberedText {
        let more = |length: usize| length + length / 4;
        let values = self.values();
        let room = Values::new(true, more(values.len()), values.bytes.len());
        let keys = Vec::with_capacity(more(self.keys.len()));
        NumberedText {
            keys: mem::replace(&mut self.keys, keys),
            values: self.dictionary.restart(room),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_texts_and_no_others_share_a_number() {
        // Only their middles differ, so they share a guess; and there are more than a guess can count.
        let text = |number: usize| format!("{0}{number:05}{0}{0}", "a".repeat(30));
        let mut numberer = Numberer::default();
        for distinct in [70_000, 3] {
            let rows = (0..2 * distinct).flat_map(|row| [row % distinct; 2]);
            (rows.clone()).for_each(|it| numberer.push(Some(text(it).as_bytes())));
            numberer.push(None);
            let NumberedText { keys, values } = numberer.finish();
            assert!(keys.into_iter().eq(rows.map(|it| it as u32).chain([NULL])));
            assert_eq!(values.len(), distinct);
            assert!((0..distinct).all(|it| values.get(it as u32) == text(it).as_bytes()));
        }
    }
}
