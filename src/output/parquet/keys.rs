//! Giving numbers to the texts of a column.

use crate::{
    columns::{Piece, Pieces},
    numbering::{Dictionary, NULL, NumberedText, Numberer, Runs, Values, hash},
    size::unless_fuzzing,
};

/// After each so many rows, it is asked whether looking for repeats still pays.
const TRIED_ROWS: usize = unless_fuzzing(256, 16);

/// As [`NumberedText`], with its keys row by row.
pub(super) struct KeyedRows {
    pub keys: Vec<u32>,
    pub values: Values,
}

impl From<KeyedRows> for NumberedText {
    fn from(KeyedRows { keys, values }: KeyedRows) -> Self {
        let keys = Runs::of(&keys);
        Self { keys, values }
    }
}

/// For a column that is known to have few distinct texts.
pub(super) fn of_repetitive(text: &Pieces) -> NumberedText {
    // A partition's share of a batch may be too small to repay the making of a numberer.
    if text.rows.len() < TRIED_ROWS {
        return of_any(text).into();
    }
    let (mut numberer, bytes) = (Numberer::default(), text.bytes.as_slice());
    (text.rows.iter()).for_each(|piece| numberer.push(piece.of(bytes)));
    numberer.finish()
}

/// Equal texts get one number. But once over three in four have been distinct, each further row
/// gets its own: to look for the rest would cost more than it saves.
pub(super) fn of_any(text: &Pieces) -> KeyedRows {
    let (mut rest, bytes) = (text.rows.as_slice(), text.bytes.as_slice());
    let (count, length) = count_and_length(rest);
    let room = Values::new(true, count / 3, length / 3);
    let (mut dictionary, mut keys) = (Dictionary::new(room), Vec::with_capacity(rest.len()));
    let mut present = 0;
    while !rest.is_empty() && 4 * dictionary.values.len() <= 3 * present.max(TRIED_ROWS / 2) {
        let tried;
        (tried, rest) = rest.split_at(rest.len().min(TRIED_ROWS));
        for piece in tried {
            present += usize::from(!piece.is_null());
            keys.push(match piece.of(bytes) {
                Some(text) => dictionary.number(text),
                None => NULL,
            });
        }
    }
    let values = dictionary.values;
    // With room for what a twin adds.
    let (count, length) = count_and_length(rest);
    let (most, length) = (values.len() + count, values.bytes.len() + length);
    let mut all = Values::new(true, most + most / 16, length + length / 16);
    all.append(&values);
    for piece in rest {
        keys.push(match piece.of(bytes) {
            Some(text) => all.push(text, hash(text)),
            None => NULL,
        });
    }
    KeyedRows { keys, values: all }
}

/// How many of `pieces` are not null, and their bytes.
fn count_and_length(pieces: &[Piece]) -> (usize, usize) {
    let add = |(count, length), piece: &Piece| {
        (count + u32::from(!piece.is_null()), length + piece.length)
    };
    let (count, length) = pieces.iter().fold((0_u32, 0_u32), add);
    (count as usize, length as usize)
}

/// The keys of `text`, by those of an `earlier` column and its `values`. Adds the texts that differ.
pub(super) fn of_twin(
    text: &Pieces,
    (earlier, mut keys): (&Pieces, Vec<u32>),
    values: &mut Values,
) -> Vec<u32> {
    let (bytes, earlier_bytes) = (text.bytes.as_slice(), earlier.bytes.as_slice());
    let share_bytes = std::ptr::eq(bytes, earlier_bytes);
    for ((key, ours), theirs) in keys.iter_mut().zip(&text.rows).zip(&earlier.rows) {
        if !(share_bytes && ours == theirs) && ours.of(bytes) != theirs.of(earlier_bytes) {
            *key = (ours.of(bytes)).map_or(NULL, |value| values.push(value, hash(value)));
        }
    }
    keys
}

/// Whether three in four of some evenly spread rows have the same text in both.
pub(super) fn are_twins(a: &Pieces, b: &Pieces) -> bool {
    let rows = (a.rows.iter().zip(&b.rows)).step_by(a.rows.len().div_ceil(64).max(1));
    let (mut compared, mut same) = (0, 0);
    for (ours, theirs) in rows.filter(|(a, b)| !a.is_null() || !b.is_null()) {
        compared += 1;
        same += usize::from(ours.of(&a.bytes) == theirs.of(&b.bytes));
    }
    compared > 0 && 4 * same >= 3 * compared
}
