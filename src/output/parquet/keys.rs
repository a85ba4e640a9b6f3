//! Giving numbers to the texts of an Arrow array.

use std::ops::Range;

use arrow::array::{Array, StringArray};

use crate::{
    numbering::{Dictionary, NULL, NumberedText, Numberer, Values, hash},
    size::unless_fuzzing,
};

/// After each so many rows, it is asked whether looking for repeats still pays.
const TRIED_ROWS: usize = unless_fuzzing(256, 16);

/// For a column that is known to have few distinct texts.
pub(super) fn of_repetitive(text: &StringArray) -> NumberedText {
    // A partition's share of a batch may be too small to repay the making of a numberer.
    if text.len() < TRIED_ROWS {
        return of_any(text);
    }
    let mut numberer = Numberer::default();
    numberer.keys.reserve(text.len());
    for_each(text, 0..text.len(), |text| numberer.push(text));
    numberer.into_text()
}

/// Equal texts get one number. But once over three in four have been distinct, each further row
/// gets its own: to look for the rest would cost more than it saves.
pub(super) fn of_any(text: &StringArray) -> NumberedText {
    let (rows, count) = (text.len(), text.len() - text.null_count());
    let room = Values::new(true, count / 3, bytes_of(text, 0..rows).len() / 3);
    let (mut dictionary, mut keys) = (Dictionary::new(room), Vec::with_capacity(rows));
    let (mut row, mut present) = (0, 0);
    while row < rows && 4 * dictionary.values.len() <= 3 * present.max(TRIED_ROWS / 2) {
        let tried = row..rows.min(row + TRIED_ROWS);
        row = tried.end;
        for_each(
            text,
            tried,
            #[inline(always)]
            |text| {
                present += usize::from(text.is_some());
                keys.push(match text {
                    Some(text) => dictionary.number(text),
                    None => NULL,
                });
            },
        );
    }
    let values = dictionary.values;
    // With room for what a twin adds.
    let most = values.len() + count - present;
    let bytes = values.bytes.len() + bytes_of(text, row..rows).len();
    let mut all = Values::new(true, most + most / 16, bytes + bytes / 16);
    all.append(&values);
    for_each(
        text,
        row..rows,
        #[inline(always)]
        |text| match text {
            Some(text) => keys.push(all.push(text, hash(text))),
            None => keys.push(NULL),
        },
    );
    NumberedText { keys, values: all }
}

/// The keys of `text`, by those of an `earlier` column and its `values`. Adds the texts that differ.
pub(super) fn of_twin(
    text: &StringArray,
    (earlier, mut keys): (&StringArray, Vec<u32>),
    values: &mut Values,
) -> Vec<u32> {
    let (ours, theirs) = (text.value_offsets(), earlier.value_offsets());
    let mut set = |row: usize| {
        let value = text.is_valid(row).then(|| text.value(row).as_bytes());
        if value != earlier.is_valid(row).then(|| earlier.value(row).as_bytes()) {
            keys[row] = value.map_or(NULL, |value| values.push(value, hash(value)));
        }
    };
    if text.nulls() != earlier.nulls() {
        (0..text.len()).for_each(set);
        return keys;
    }
    // Rows whose lengths agree are compared all at once.
    let mut row = 0;
    while row < text.len() {
        let shift = ours[row] - theirs[row];
        let ends = ours[row + 1..].iter().zip(&theirs[row + 1..]);
        let alike = row..row + ends.take_while(|(a, b)| *a - *b == shift).count();
        let is_same = bytes_of(text, alike.clone()) == bytes_of(earlier, alike.clone());
        let first = if is_same { alike.end } else { row };
        row = text.len().min(alike.end + 1);
        (first..row).for_each(&mut set);
    }
    keys
}

/// Whether three in four of some evenly spread rows have the same text in both.
pub(super) fn are_twins(a: &StringArray, b: &StringArray) -> bool {
    let rows = (0..a.len()).step_by(a.len().div_ceil(64).max(1));
    let (mut compared, mut same) = (0, 0);
    for row in rows.filter(|&row| a.is_valid(row) || b.is_valid(row)) {
        compared += 1;
        same += usize::from(a.value(row) == b.value(row));
    }
    compared > 0 && 4 * same >= 3 * compared
}

fn bytes_of(text: &StringArray, rows: Range<usize>) -> &[u8] {
    let offsets = text.value_offsets();
    &text.value_data()[offsets[rows.start] as usize..offsets[rows.end] as usize]
}

#[inline(always)]
fn for_each<'a>(text: &'a StringArray, rows: Range<usize>, mut each: impl FnMut(Option<&'a [u8]>)) {
    let (bytes, nulls) = (text.value_data(), text.nulls());
    let ends = text.value_offsets()[rows.start..=rows.end].windows(2);
    for (row, ends) in rows.zip(ends) {
        let is_valid = nulls.is_none_or(|nulls| nulls.is_valid(row));
        each(is_valid.then(|| &bytes[ends[0] as usize..ends[1] as usize]));
    }
}
