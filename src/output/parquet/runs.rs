//! Parquet's hybrid of run-length encoding and bit-packing.

use crate::numbering::Runs;

impl Runs {
    /// Appends levels of at most `max` as a data page has them: their length, then their encoding.
    pub fn write_levels(&self, max: u32, out: &mut Vec<u8>) {
        if max > 0 {
            let start = out.len();
            out.extend_from_slice(&[0; 4]);
            write_hybrid(self.0.iter().copied(), bit_width(max), out);
            let length = (out.len() - start - 4) as u32;
            out[start..start + 4].copy_from_slice(&length.to_le_bytes());
        }
    }
}

/// At most 63 eights are packed at a time, as other writers do, so that their header is one byte.
const MOST_PACKED: usize = 63 * 8;

/// Appends the hybrid encoding of `runs`, with `width` bits to a value.
pub(super) fn write_hybrid(runs: impl Iterator<Item = (u32, u32)>, width: u32, out: &mut Vec<u8>) {
    let (mut literals, mut held) = ([0; MOST_PACKED + 16], 0_usize);
    runs.for_each(|(value, count)| {
        // Packed values come in eights, so a run first completes the eight before it.
        let (count, to_complete) = (count as usize, held.wrapping_neg() % 8);
        literals[held..held + 16].fill(value);
        if count < to_complete + 8 {
            held += count;
            if held >= MOST_PACKED {
                pack(&literals[..MOST_PACKED], width, out);
                literals.copy_within(MOST_PACKED.., 0);
                held -= MOST_PACKED;
            }
            return;
        }
        pack(&literals[..held + to_complete], width, out);
        held = 0;
        write_varint((count - to_complete) << 1, out);
        out.extend_from_slice(&value.to_le_bytes()[..width.div_ceil(8) as usize]);
    });
    literals[held..held + 8].fill(0);
    pack(&literals[..held.next_multiple_of(8)], width, out);
}

/// The bits that hold any number up to `max`; at least one, which every reader accepts.
pub(super) fn bit_width(max: u32) -> u32 {
    (u32::BITS - max.leading_zeros()).max(1)
}

/// `literals` are some eights. `width` is under 32, since no row group has so many values.
#[inline(never)]
fn pack(literals: &[u32], width: u32, out: &mut Vec<u8>) {
    if literals.is_empty() {
        return;
    }
    out.push(((literals.len() / 8) << 1 | 1) as u8);
    let width = width % 32;
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << width;
    let four = |low: u64, high: u64| u128::from(low) | u128::from(high) << (2 * width);
    for &[a, b, c, d, e, f, g, h] in literals.as_chunks().0 {
        let (first, second) = (four(pair(a, b), pair(c, d)), four(pair(e, f), pair(g, h)));
        // Each four is written at full width, and what follows overwrites the rest.
        let (start, whole) = (out.len(), width as usize / 2);
        out.extend_from_slice(&first.to_le_bytes());
        let shared = out[start + whole];
        out.truncate(start + whole);
        out.extend_from_slice(&(second << (width % 2 * 4) | u128::from(shared)).to_le_bytes());
        out.truncate(start + width as usize);
    }
}

fn write_varint(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    /// The format's decoder, a bit at a time.
    fn decoded(mut bytes: &[u8], width: usize) -> Vec<u32> {
        let mut values = Vec::new();
        while let Some(last) = bytes.iter().position(|byte| *byte < 0x80) {
            let digits = bytes.split_off(..=last).unwrap().iter();
            let header = digits.rfold(0, |all, byte| all << 7 | usize::from(byte & 0x7f));
            let (is_packed, count) = (header % 2 == 1, header / 2);
            let length = if is_packed {
                count * width
            } else {
                width.div_ceil(8)
            };
            let body = bytes.split_off(..length).unwrap();
            let bit = |at: usize| u32::from(body[at / 8] >> (at % 8) & 1);
            let value = |at: usize| (0..width).map(|it| bit(at * width + it) << it).sum::<u32>();
            match is_packed {
                true => values.extend((0..8 * count).map(value)),
                false => values.extend(vec![value(0); count]),
            }
        }
        values
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn runs_are_whole_and_decode_at_any_width(
            width in 1..32_u32,
            longest in prop_oneof![Just(2_usize), Just(8), Just(40)],
            runs in vec((any::<u32>(), any::<usize>()), 0..700),
        ) {
            let run = |&(value, count): &(u32, usize)| vec![value >> (32 - width); 1 + count % longest];
            let values = Vec::from_iter(runs.iter().flat_map(run));
            let expected = values.chunk_by(|a, b| a == b).map(|it| (it[0], it.len() as u32));
            let found = Runs::<u32>::of(&values);
            prop_assert_eq!(&found.0, &Vec::from_iter(expected));
            let mut bytes = Vec::new();
            write_hybrid(found.0.into_iter(), width, &mut bytes);
            let read = decoded(&bytes, width as usize);
            prop_assert!(read.starts_with(&values) && read.len() < values.len() + 8);
        }
    }
}
