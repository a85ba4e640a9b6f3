//! What every builder of a column has.

use arrow::{
    array::ArrayRef,
    buffer::{BooleanBuffer, NullBuffer},
    datatypes::DataType,
};

use super::Pieces;
use crate::numbering::NumberedText;

/// One column of a batch.
pub(crate) enum Built {
    Array(ArrayRef),
    Numbered(NumberedText),
    Pieces(Pieces),
}

/// Collects one column of a batch. Each kind has its own `push`, which gives the bytes of its text.
pub(super) trait ColumnBuilder: Default {
    fn data_type() -> DataType;
    fn push_nulls(&mut self, rows: u32);
    /// The bytes held beyond a fixed size for each row.
    fn variable_size(&self) -> usize {
        0
    }
    /// The rows so far. The builder is left empty, with room for as many again.
    fn finish(&mut self) -> ArrayRef;
    /// A builder that numbers its values as they come, if this kind can.
    fn numbering() -> Self {
        Self::default()
    }
    /// As [`finish`](Self::finish), for a builder that may be [`numbering`](Self::numbering).
    fn built(&mut self) -> Built {
        Built::Array(self.finish())
    }
}

/// Whether each row has a value: a byte for each, packed into bits only at the end.
#[derive(Default)]
pub(super) struct Nulls(Vec<u8>);

impl FromIterator<bool> for Nulls {
    fn from_iter<T: IntoIterator<Item = bool>>(are_valid: T) -> Self {
        Self(are_valid.into_iter().map(u8::from).collect())
    }
}

impl Nulls {
    #[inline(always)]
    pub fn push(&mut self, is_valid: bool) {
        self.0.push(is_valid.into());
    }

    pub fn push_nulls(&mut self, rows: u32) {
        self.0.resize(self.0.len() + rows as usize, 0);
    }

    pub fn finish(&mut self) -> Option<NullBuffer> {
        let nulls = NullBuffer::new(self.bits());
        (nulls.null_count() > 0).then_some(nulls)
    }

    /// The rows so far. It is left empty.
    pub fn bits(&mut self) -> BooleanBuffer {
        let rows = self.0.len();
        self.0.resize(rows.next_multiple_of(8), 0);
        // The product gathers the lowest bit of each byte in the top byte.
        let pack =
            |&eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        let bits: Vec<u8> = self.0.as_chunks().0.iter().map(pack).collect();
        self.0.clear();
        BooleanBuffer::new(bits.into(), 0, rows)
    }
}
