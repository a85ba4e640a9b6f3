//! A column of text whose rows lie anywhere in a buffer, which other columns may share.

use arrow::{
    array::{Array, StringArray},
    buffer::Buffer,
};

/// Where the text of one row lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Piece {
    pub start: u32,
    pub length: u32,
}

impl Piece {
    /// That of a row with no text. No batch is so long.
    pub const NULL: Self = Self {
        start: u32::MAX,
        length: 0,
    };

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.start == Self::NULL.start
    }

    #[inline(always)]
    pub fn of(self, bytes: &[u8]) -> Option<&[u8]> {
        let start = self.start as usize;
        bytes.get(start..start.wrapping_add(self.length as usize))
    }
}

/// Each piece is UTF-8.
pub(crate) struct Pieces {
    pub bytes: Buffer,
    pub rows: Vec<Piece>,
}

impl From<&StringArray> for Pieces {
    fn from(text: &StringArray) -> Self {
        let mut rows = Vec::from_iter(text.value_offsets().windows(2).map(|ends| Piece {
            start: ends[0] as u32,
            length: (ends[1] - ends[0]) as u32,
        }));
        if let Some(nulls) = text.nulls() {
            (!nulls.inner())
                .set_indices()
                .for_each(|row| rows[row] = Piece::NULL);
        }
        let bytes = text.values().clone();
        Self { bytes, rows }
    }
}
