//! Numbering a column's texts row by row, so that one that repeats is never copied.

use std::mem;

use super::{Dictionary, Runs, Values};
use crate::{
    size::with_slack,
    text::{rough_hash, same_bytes},
};

/// The key of a row that has no text.
pub(crate) const NULL: u32 = u32::MAX;

const RECENT_BITS: u32 = 10;

/// A column of text.
pub(crate) struct NumberedText {
    /// For each row, the number of its text, or [`NULL`].
    pub keys: Runs,
    /// Each is the text of some row. They need not be distinct.
    pub values: Values,
}

pub(crate) struct Numberer {
    /// Those before the last run, which is so many `rows` of `last`.
    keys: Runs,
    rows: u32,
    dictionary: Dictionary,
    /// Guesses that spare most texts a full hash: the last text, and others by key or [`rough_hash`].
    last: Known,
    /// Empty until a batch's first text comes. Made any sooner, it would have left the cache by then.
    recent: Vec<Known>,
    /// The count and the bytes of the last batch's values.
    room: (usize, usize),
}

/// A text's number, and where it is among the values' bytes.
#[derive(Clone, Copy)]
struct Known {
    number: u32,
    start: u32,
    length: u32,
    /// The caller's key for it, or [`NO_KEY`].
    key: u32,
}

const NO_KEY: u32 = u32::MAX;

impl Known {
    /// No text of a batch is so long.
    const NOTHING: Self = Self {
        number: NULL,
        start: 0,
        length: u32::MAX,
        key: NO_KEY,
    };

    #[inline(always)]
    fn is(self, text: &[u8], values: &Values) -> bool {
        let start = self.start as usize;
        self.length as usize == text.len()
            && same_bytes(&values.bytes[start..start + text.len()], text)
    }
}

impl Default for Numberer {
    fn default() -> Self {
        Self {
            keys: Runs::default(),
            rows: 0,
            dictionary: Dictionary::new(Values::new(true, 0, 0)),
            last: Known::NOTHING,
            recent: Vec::new(),
            room: (0, 0),
        }
    }
}

impl Numberer {
    #[inline(always)]
    pub fn push(&mut self, text: Option<&[u8]>) {
        self.push_run(text, 1);
    }

    /// Adds so many `rows` of `text`, which are at least one.
    #[inline(always)]
    pub fn push_run(&mut self, text: Option<&[u8]>, rows: u32) {
        match text {
            Some(text) if !self.last.is(text, self.values()) => self.start_run(text),
            None if self.last.number != NULL => {
                self.end_run();
                self.last = Known::NOTHING;
            }
            _ => {}
        }
        self.rows += rows;
    }

    /// As [`push`](Self::push), with no comparing. Within a batch, a `key` stands for only one text.
    #[inline(always)]
    pub fn push_keyed(&mut self, text: &[u8], key: u32) {
        if self.last.key != key || key == NO_KEY {
            self.change_key(text, key);
        }
        self.rows += 1;
    }

    #[inline(never)]
    fn change_key(&mut self, text: &[u8], key: u32) {
        let slot = key as usize % (1 << RECENT_BITS);
        let next = match self.recent.get(slot) {
            Some(&known) if known.key == key && key != NO_KEY => known,
            _ => self.look_up(text, key, slot),
        };
        // Two keys may stand for one text.
        if next.number != self.last.number {
            self.end_run();
        }
        self.last = next;
    }

    #[inline(always)]
    fn end_run(&mut self) {
        if self.rows > 0 {
            (self.keys.0).push((self.last.number, mem::take(&mut self.rows)));
        }
    }

    /// Makes `text` the last.
    #[inline(never)]
    fn start_run(&mut self, text: &[u8]) {
        self.end_run();
        let slot = rough_hash(text, RECENT_BITS);
        self.last = self.recent.get(slot).copied().unwrap_or(Known::NOTHING);
        if !self.last.is(text, self.values()) {
            self.last = self.look_up(text, NO_KEY, slot);
        }
    }

    #[inline(never)]
    fn look_up(&mut self, text: &[u8], key: u32, slot: usize) -> Known {
        if self.recent.is_empty() {
            self.recent.resize(1 << RECENT_BITS, Known::NOTHING);
            let (count, bytes) = self.room;
            self.dictionary = Dictionary::new(Values::new(true, with_slack(count), bytes));
        }
        let number = self.dictionary.number(text);
        let known = Known {
            number,
            start: self.values().range(number).start as u32,
            length: text.len() as u32,
            key,
        };
        self.recent[slot] = known;
        known
    }

    #[inline(always)]
    pub fn values(&self) -> &Values {
        &self.dictionary.values
    }

    /// The rows so far. It is left empty.
    pub fn finish(&mut self) -> NumberedText {
        self.room = (self.values().len(), self.values().bytes.len());
        self.end_run();
        let keys = Runs(Vec::with_capacity(with_slack(self.keys.0.len())));
        self.last = Known::NOTHING;
        self.recent.clear();
        NumberedText {
            keys: mem::replace(&mut self.keys, keys),
            values: mem::replace(&mut self.dictionary.values, Values::new(true, 0, 0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_give_the_same_runs_as_texts() {
        let (mut plain, mut keyed) = (Numberer::default(), Numberer::default());
        for batch in 0..2 {
            for row in 0..9000_u32 {
                // Some keys share a slot, and some a text.
                let key = (row / 2 * 7) % 3000;
                let text = (key / 20 + batch).to_string();
                let text = Some(text.as_bytes()).filter(|_| row % 11 > 0);
                plain.push(text);
                match (text, row % 13) {
                    (None, _) | (_, 0) => keyed.push(text),
                    (Some(text), 1) => keyed.push_keyed(text, NO_KEY),
                    (Some(text), _) => keyed.push_keyed(text, key),
                }
            }
            let (plain, keyed) = (plain.finish(), keyed.finish());
            assert_eq!(plain.keys, keyed.keys);
            assert_eq!(plain.values.bytes, keyed.values.bytes);
        }
    }

    #[test]
    fn equal_texts_and_no_others_share_a_number() {
        // Only their middles differ, so they share a guess.
        let text = |number: usize| format!("{0}{number:05}{0}{0}", "a".repeat(30));
        let mut numberer = Numberer::default();
        for distinct in [700, 3] {
            let rows = (0..2 * distinct).flat_map(|row| [row % distinct; 2]);
            (rows.clone()).for_each(|it| numberer.push(Some(text(it).as_bytes())));
            numberer.push(None);
            let NumberedText { keys, values } = numberer.finish();
            let runs = rows.step_by(2).map(|it| (it as u32, 2));
            assert!(keys.0.into_iter().eq(runs.chain([(NULL, 1)])));
            assert_eq!(values.len(), distinct);
            assert!((0..distinct).all(|it| values.get(it as u32) == text(it).as_bytes()));
        }
    }
}
