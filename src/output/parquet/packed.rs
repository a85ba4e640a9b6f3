//! Encoded batches as plain bytes, so that they can wait in memory or on disk.
//!
//! The bytes never outlive the process, and so have no version.

use std::sync::Arc;

use bytes::{Buf, Bytes};

use super::{
    leaf::Levels,
    numbers::Numbers,
    pages::{Leaf, Pages},
    texts::Texts,
};
use crate::{
    error::{Error, Result},
    numbering::{Runs, Values},
};

impl Pages {
    pub fn pack(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.size() + 32 * self.leaves.len());
        put_numbers(&mut out, [self.rows, self.stored_size, self.leaves.len()]);
        for leaf in &self.leaves {
            put_numbers(&mut out, [leaf.texts().is_some().into()]);
            match leaf {
                Leaf::Texts(texts) => put_texts(&mut out, texts),
                Leaf::Numbers(Numbers { levels, runs }) => {
                    put_levels(&mut out, levels);
                    put_all(&mut out, &runs.0, |run| run.0.to_le_bytes());
                    put_all(&mut out, &runs.0, |run| run.1.to_le_bytes());
                }
            }
        }
        out
    }

    /// Takes one packed batch from the start of `packed`.
    pub fn unpack(packed: &mut Bytes) -> Result<Self> {
        let mut rest = &packed[..];
        let mut read = || {
            let (rows, stored_size, mut leaves) = (number(&mut rest)?, number(&mut rest)?, vec![]);
            for _ in 0..number(&mut rest)? {
                leaves.push(leaf(&mut rest, &leaves)?);
            }
            Some(Self {
                rows,
                leaves,
                stored_size,
            })
        };
        let pages = read().ok_or_else(|| Error::internal("a packed batch is cut short"))?;
        packed.advance(packed.len() - rest.len());
        Ok(pages)
    }
}

/// Seven bits to a byte, the lowest first.
#[inline]
fn put_numbers<const N: usize>(out: &mut Vec<u8>, numbers: [usize; N]) {
    for mut number in numbers {
        while number >= 0x80 {
            out.push(number as u8 | 0x80);
            number >>= 7;
        }
        out.push(number as u8);
    }
}

#[inline]
fn number(packed: &mut &[u8]) -> Option<usize> {
    let last = packed.iter().position(|byte| *byte < 0x80)?;
    let digits = packed.split_off(..=last)?.iter().rev();
    Some(digits.fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
}

/// At their full width, which costs no more than a copy.
fn put_all<T, const N: usize>(out: &mut Vec<u8>, items: &[T], bytes: impl Fn(&T) -> [u8; N]) {
    put_numbers(out, [items.len()]);
    let start = out.len();
    out.resize(start + N * items.len(), 0);
    for (room, item) in out[start..].as_chunks_mut().0.iter_mut().zip(items) {
        *room = bytes(item);
    }
}

fn all<'a, const N: usize>(
    packed: &mut &'a [u8],
) -> Option<impl Iterator<Item = [u8; N]> + use<'a, N>> {
    let length = number(packed)?.checked_mul(N)?;
    Some(packed.split_off(..length)?.as_chunks().0.iter().copied())
}

fn put_pairs(out: &mut Vec<u8>, pairs: &[(u32, u32)]) {
    put_all(out, pairs, |&(first, second)| {
        (u64::from(second) << 32 | u64::from(first)).to_le_bytes()
    });
}

fn pairs(packed: &mut &[u8]) -> Option<Vec<(u32, u32)>> {
    let words = all(packed)?.map(u64::from_le_bytes);
    Some(words.map(|it| (it as u32, (it >> 32) as u32)).collect())
}

fn put_levels(out: &mut Vec<u8>, levels: &Levels) {
    let most = [levels.max_repetition, levels.max_definition];
    put_numbers(out, [levels.count, levels.nulls]);
    put_numbers(out, most.map(|level| level as usize));
    put_pairs(out, &levels.repetition.0);
    put_pairs(out, &levels.definition.0);
}

fn levels(packed: &mut &[u8]) -> Option<Levels> {
    Some(Levels {
        count: number(packed)?,
        nulls: number(packed)?,
        max_repetition: number(packed)? as u32,
        max_definition: number(packed)? as u32,
        repetition: Runs(pairs(packed)?),
        definition: Runs(pairs(packed)?),
    })
}

fn put_texts(out: &mut Vec<u8>, texts: &Texts) {
    put_levels(out, &texts.levels);
    put_pairs(out, &texts.numbers.0);
    let extremes = texts.extremes.map(|it| it.map(|it| it as usize + 1));
    put_numbers(out, extremes.unwrap_or_default());
    put_numbers(out, [texts.twin.map_or(0, |twin| twin + 1)]);
    if texts.twin.is_none() {
        let values = &texts.values;
        put_numbers(out, [values.prefix, values.bytes.len()]);
        out.extend_from_slice(&values.bytes);
        put_pairs(out, &values.entries);
    }
}

fn leaf(packed: &mut &[u8], earlier: &[Leaf]) -> Option<Leaf> {
    let (is_text, levels) = (number(packed)? == 1, levels(packed)?);
    if !is_text {
        let bits = all(packed)?.map(u64::from_le_bytes);
        let runs = Runs(bits.zip(all(packed)?.map(u32::from_le_bytes)).collect());
        return Some(Leaf::Numbers(Numbers { levels, runs }));
    }
    let numbers = Runs(pairs(packed)?);
    let mut optional = || number(packed).map(|it| it.checked_sub(1));
    let (least, greatest, twin) = (optional()?, optional()?, optional()?);
    let values = match twin {
        Some(twin) => Arc::clone(&earlier.get(twin)?.texts()?.values),
        None => Arc::new(values(packed)?),
    };
    Some(Leaf::Texts(Texts {
        levels,
        numbers,
        values,
        extremes: least.zip(greatest).map(|(a, b)| [a as u32, b as u32]),
        twin,
    }))
}

fn values(packed: &mut &[u8]) -> Option<Values> {
    let (prefix, length) = (number(packed)?, number(packed)?);
    Some(Values {
        bytes: packed.split_off(..length)?.to_vec(),
        entries: pairs(packed)?,
        prefix,
    })
}
