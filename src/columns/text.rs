//! The builder of text columns.
//!
//! Arrow's own builder took a sixth of a run's time, mostly to keep a bitmap row by row.
#![allow(unsafe_code)]

use std::{mem, sync::Arc};

use arrow::{
    array::{ArrayRef, StringArray},
    buffer::OffsetBuffer,
    datatypes::DataType,
};

use super::{
    Piece, Pieces,
    builder::{Built, ColumnBuilder, Nulls},
};
use crate::{numbering::Numberer, size::with_slack};

#[derive(Default)]
pub(super) struct Text {
    /// Only whole strings and ASCII are added. A batch ends long before this reaches 2 GiB.
    values: Vec<u8>,
    /// Where each row starts in `values`, with the sign bit set if it is null.
    starts: Vec<i32>,
    /// If set, it takes the rows in place of those two.
    pub numberer: Option<Numberer>,
    /// If set, these are the rows of a [`built`](ColumnBuilder::built) column.
    pub pieces: Option<Box<Pieces>>,
}

/// A text, and perhaps a key that stands for no other text of its column.
pub(super) trait TextValue {
    fn parts(&self) -> (&str, Option<u32>);
}

impl<T: AsRef<str>> TextValue for T {
    #[inline(always)]
    fn parts(&self) -> (&str, Option<u32>) {
        (self.as_ref(), None)
    }
}

/// Its key spares a numberer the comparing.
pub(super) struct Keyed<'a>(pub &'a str, pub Option<u32>);

impl TextValue for Keyed<'_> {
    #[inline(always)]
    fn parts(&self) -> (&str, Option<u32>) {
        (self.0, self.1)
    }
}

impl Text {
    #[inline(always)]
    pub fn push(&mut self, value: Option<impl TextValue>) -> usize {
        let (value, key) = value.as_ref().map(TextValue::parts).unzip();
        let value = value.map(str::as_bytes);
        if let Some(numberer) = &mut self.numberer {
            match value.zip(key.flatten()) {
                Some((text, key)) => numberer.push_keyed(text, key),
                None => numberer.push(value),
            }
        } else {
            let null_bit = if value.is_some() { 0 } else { i32::MIN };
            self.starts.push(self.values.len() as i32 | null_bit);
            if let Some(value) = value {
                self.values.extend_from_slice(value);
            }
        }
        value.map_or(0, <[u8]>::len)
    }

    /// Replaces the rows with these pieces of `ascii`. Panics, and keeps nothing, if they are not ASCII.
    ///
    /// One of up to `USUAL` bytes is copied with what follows it, which the next overwrites: a
    /// fixed size needs no call, and no branch on the length.
    #[inline(never)]
    pub fn gather<const USUAL: usize>(
        &mut self,
        ascii: &[u8],
        pieces: impl Iterator<Item = Piece>,
    ) {
        self.values.clear();
        self.starts.clear();
        let (mut values, mut starts) = (mem::take(&mut self.values), mem::take(&mut self.starts));
        starts.extend(pieces.map(|piece| {
            let end = values.len();
            if piece.is_null() {
                return end as i32 | i32::MIN;
            }
            let (start, length) = (piece.start as usize, piece.length as usize);
            let room = values.spare_capacity_mut().first_chunk_mut::<USUAL>();
            match (room, ascii.get(start..start + USUAL)) {
                (Some(room), Some(wide)) if length <= USUAL => {
                    room.write_copy_of_slice(wide);
                    // SAFETY: that wrote `USUAL` bytes after `end`, and `length` is no more.
                    unsafe { values.set_len(end + length) };
                }
                _ => values = extended(mem::take(&mut values), &ascii[start..start + length]),
            }
            end as i32
        }));
        assert!(values.is_ascii(), "URLs and names are ASCII");
        (self.values, self.starts) = (values, starts);
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }
}

/// Kept apart, or the compiler would merge both copies into one call; and by value, so that the
/// caller can hold `values` in registers.
#[inline(never)]
fn extended(mut values: Vec<u8>, more: &[u8]) -> Vec<u8> {
    values.extend_from_slice(more);
    values
}

impl ColumnBuilder for Text {
    fn data_type() -> DataType {
        DataType::Utf8
    }

    #[inline]
    fn push_nulls(&mut self, rows: u32) {
        match &mut self.numberer {
            Some(numberer) => numberer.push_run(None, rows),
            None => (0..rows).for_each(|_| _ = self.push(None::<&str>)),
        }
    }

    fn variable_size(&self) -> usize {
        (self.numberer.as_ref()).map_or(self.values.len(), |it| it.values().size())
    }

    fn numbering() -> Self {
        Self {
            numberer: Some(Numberer::default()),
            ..Self::default()
        }
    }

    fn built(&mut self) -> Built {
        match (&mut self.numberer, self.pieces.take()) {
            (Some(numberer), _) => Built::Numbered(numberer.finish()),
            (None, Some(pieces)) => Built::Pieces(*pieces),
            (None, None) => Built::Array(self.finish()),
        }
    }

    fn finish(&mut self) -> ArrayRef {
        let room = Vec::with_capacity(with_slack(self.values.len()));
        let values = mem::replace(&mut self.values, room);
        let room = Vec::with_capacity(with_slack(self.starts.len()));
        let mut offsets = mem::replace(&mut self.starts, room);
        let mut nulls = Nulls::from_iter(offsets.iter().map(|&start| start >= 0));
        offsets.iter_mut().for_each(|start| *start &= i32::MAX);
        offsets.push(i32::try_from(values.len()).expect("a batch is far below 2 GiB"));
        // SAFETY: each offset was the length of `values`, which only grew, by whole strings or
        // ASCII, and fits an `i32`. So they ascend and lie between characters. `nulls` has an entry
        // for each row.
        Arc::new(unsafe {
            let offsets = OffsetBuffer::new_unchecked(offsets.into());
            StringArray::new_unchecked(offsets, values.into(), nulls.finish())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathers_pieces_of_any_length_up_to_the_end_of_their_text() {
        let ascii = "abcdefghijklmnopqrstuvwxyz";
        let pieces = (0..=26).flat_map(|start| (0..=27 - start).map(move |length| (start, length)));
        let cut =
            |(start, length): (u32, u32)| ascii.get(start as usize..(start + length) as usize);
        let expected = StringArray::from_iter(pieces.clone().map(cut));
        let pieces = pieces.map(|(start, length)| match start + length <= 26 {
            true => Piece { start, length },
            false => Piece::NULL,
        });
        let mut text = Text::default();
        // The first time, it has no room yet.
        for _ in 0..2 {
            text.gather::<8>(ascii.as_bytes(), pieces.clone());
            assert_eq!(*text.finish(), expected);
        }
    }

    #[test]
    fn builds_what_arrow_builds() {
        let mut text = Text::default();
        for rows in [0, 1, 7, 8, 9, 64, 131] {
            let value = |row: usize| (row % 7 != 3).then(|| "é😀".repeat(row % 4));
            for row in 0..rows {
                text.push(value(row));
            }
            let built = text.finish();
            built.to_data().validate_full().unwrap();
            assert_eq!(*built, StringArray::from_iter((0..rows).map(value)));
        }
    }
}
