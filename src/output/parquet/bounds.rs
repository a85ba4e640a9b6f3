//! The least and the greatest value of a column chunk, by which readers skip its row group.

use parquet::{
    basic::Type,
    data_type::ByteArray,
    file::statistics::{Statistics, ValueStatistics},
};

use crate::numbering::Values;

/// Text that is longer is cut short, so that the footer stays small.
const LONGEST_BOUND: usize = 256;

/// Which of `numbers` stand for the least and the greatest text.
pub(super) fn extreme_numbers(
    values: &Values,
    mut numbers: impl Iterator<Item = u32>,
) -> Option<[u32; 2]> {
    let first = numbers.next()?;
    let [mut least, mut greatest] = [(start_of(values, first), first); 2];
    for number in numbers {
        let start = start_of(values, number);
        if start <= least.0 && values.get(number) < values.get(least.1) {
            least = (start, number);
        } else if start >= greatest.0 && values.get(number) > values.get(greatest.1) {
            greatest = (start, number);
        }
    }
    Some([least.1, greatest.1])
}

fn statistics<T>((least, greatest): (Option<T>, Option<T>), nulls: usize) -> ValueStatistics<T> {
    ValueStatistics::new(least, greatest, None, Some(nulls as u64), false)
}

/// Of a chunk whose values have these `bits`.
pub(super) fn of_numbers(
    physical: Type,
    bits: impl Iterator<Item = u64>,
    nulls: usize,
) -> Statistics {
    match physical {
        Type::INT32 => {
            let found = extremes(bits.map(|bits| bits as i32));
            Statistics::Int32(statistics(found.unzip(), nulls))
        }
        Type::INT64 => {
            let found = extremes(bits.map(u64::cast_signed));
            Statistics::Int64(statistics(found.unzip(), nulls))
        }
        Type::DOUBLE => Statistics::Double(statistics((None, None), nulls)),
        _ => Statistics::Boolean(statistics((None, None), nulls)),
    }
}

/// Of a chunk whose least and greatest are among `texts`.
pub(super) fn of_texts<'a>(texts: impl Iterator<Item = &'a [u8]>, nulls: usize) -> Statistics {
    let found = extremes(texts);
    let bounds = found.and_then(|(least, greatest)| {
        let (least, greatest) = (str::from_utf8(least).ok()?, str::from_utf8(greatest).ok()?);
        Some((cut_short(least), upper_bound(greatest)?))
    });
    let bytes = bounds
        .as_ref()
        .map(|it| (ByteArray::from(it.0), ByteArray::from(&*it.1)));
    let is_whole = |text: &[u8]| text.len() <= LONGEST_BOUND;
    let found = found.filter(|_| bounds.is_some());
    Statistics::ByteArray(
        statistics(bytes.unzip(), nulls)
            .with_min_is_exact(found.is_some_and(|it| is_whole(it.0)))
            .with_max_is_exact(found.is_some_and(|it| is_whole(it.1))),
    )
}

fn extremes<T: Copy + Ord>(mut values: impl Iterator<Item = T>) -> Option<(T, T)> {
    let first = values.next()?;
    let widen = |(least, greatest): (T, T), value| (least.min(value), greatest.max(value));
    Some(values.fold((first, first), widen))
}

/// A number that sorts as the first 16 bytes of a text do, which mostly spares comparing the rest.
#[inline(always)]
fn start_of(values: &Values, number: u32) -> u128 {
    const KEPT: [u128; 17] = {
        let (mut masks, mut length) = ([0; 17], 0);
        while length <= 16 {
            masks[length] = !u128::MAX.unbounded_shr(8 * length as u32);
            length += 1;
        }
        masks
    };
    let range = values.range(number);
    let rest = &values.bytes[range.start..];
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    u128::from_be_bytes(bytes) & KEPT[range.len().min(16)]
}

fn cut_short(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_BOUND)]
}

/// `text` if it is short; or else its start, with the last character that has a successor raised.
fn upper_bound(text: &str) -> Option<String> {
    let start = cut_short(text);
    if start.len() == text.len() {
        return Some(text.into());
    }
    let mut characters = start.char_indices().rev();
    characters
        .find_map(|(at, last)| Some(format!("{}{}", &start[..at], (last..=char::MAX).nth(1)?)))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn bounds_are_short_text_that_encloses_every_value(
            length in prop_oneof![0..20_usize, 245..260_usize],
            ends in vec("[\0a\u{7f}é\u{d7ff}\u{10ffff}]{0,6}", 1..6),
        ) {
            let texts = Vec::from_iter(ends.iter().map(|end| "a".repeat(length) + end));
            let found = of_texts(texts.iter().map(|it| it.as_bytes()), 0);
            let [least, greatest] = [found.min_bytes_opt(), found.max_bytes_opt()]
                .map(|bound| str::from_utf8(bound.unwrap()).unwrap());
            let mut values = Values::new(true, 0, 0);
            let numbers = Vec::from_iter(texts.iter().map(|it| values.push(it.as_bytes(), 0)));
            let ends = extreme_numbers(&values, numbers.into_iter()).unwrap();
            let expected = [texts.iter().min(), texts.iter().max()];
            prop_assert_eq!(ends.map(|it| texts.get(it as usize)), expected);
            prop_assert!(texts.iter().all(|text| (least..=greatest).contains(&text.as_str())));
            prop_assert!(least.len().max(greatest.len()) <= LONGEST_BOUND + 1);
            prop_assert_eq!(found.min_is_exact(), texts.iter().any(|text| text == least));
            prop_assert_eq!(found.max_is_exact(), texts.iter().any(|text| text == greatest));
        }
    }
}
