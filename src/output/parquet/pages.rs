//! The first step of writing a batch: numbering its values, while they are in a core's cache.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};

use super::{
    bounds::extreme_numbers,
    keys::{self, KeyedRows, are_twins},
    leaf::{Levels, leaves_of_list},
    numbers::Numbers,
    texts::Texts,
};
use crate::{
    columns::{Built, NumberedBatch, Pieces, REPETITIVE},
    config::Codec,
    error::Result,
    numbering::{NumberedText, Runs},
};

const SAMPLE_SIZE: usize = 4 << 10;

/// A batch, encoded leaf by leaf.
pub(crate) struct Pages {
    pub(super) rows: usize,
    pub(super) leaves: Vec<Leaf>,
    pub(super) stored_size: usize,
}

pub(super) enum Leaf {
    Texts(Texts),
    Numbers(Numbers),
}

impl Leaf {
    pub fn texts(&self) -> Option<&Texts> {
        match self {
            Self::Texts(texts) => Some(texts),
            Self::Numbers(_) => None,
        }
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        match self {
            Self::Texts(it) => {
                it.levels.size() + it.numbers.size() + it.twin.map_or(it.values.size(), |_| 0)
            }
            Self::Numbers(it) => it.levels.size() + it.runs.size(),
        }
    }
}

/// A leaf whose values may still gain those of a twin.
enum Open {
    Numbers(Numbers),
    /// With its levels, if it is in a list.
    Text(NumberedText, Option<Levels>),
    /// It may have twins.
    Rows(KeyedRows),
    /// Its keys are numbers among the values of `owner`.
    Twin {
        keys: Vec<u32>,
        of: usize,
        owner: usize,
    },
}

impl Open {
    fn of(array: &dyn Array, levels: Option<Levels>, is_repetitive: bool) -> Result<Self> {
        if let Some(text) = array.as_string_opt() {
            return Ok(Self::of_text(&text.into(), levels, is_repetitive));
        }
        let levels = levels.unwrap_or_else(|| Levels::of_nulls(array.len(), array.nulls()));
        Numbers::of(array, levels).map(Self::Numbers)
    }

    fn of_text(text: &Pieces, levels: Option<Levels>, is_repetitive: bool) -> Self {
        match is_repetitive {
            true => Self::Text(keys::of_repetitive(text), levels),
            false if levels.is_some() => Self::Text(keys::of_any(text).into(), levels),
            false => Self::Rows(keys::of_any(text)),
        }
    }

    /// The twin of one of the `earlier` texts, which each come with the place of their leaf.
    fn twin(text: &Pieces, earlier: &[(Pieces, usize)], open: &mut [Self]) -> Option<Self> {
        let &(ref other, of) = earlier.iter().rfind(|it| are_twins(text, &it.0))?;
        let (keys, owner) = match &open[of] {
            Self::Rows(text) => (text.keys.clone(), of),
            Self::Twin { keys, owner, .. } => (keys.clone(), *owner),
            Self::Numbers(_) | Self::Text(..) => return None,
        };
        let Self::Rows(KeyedRows { values, .. }) = &mut open[owner] else {
            return None;
        };
        let keys = keys::of_twin(text, (other, keys), values);
        Some(Self::Twin { keys, of, owner })
    }
}

impl Pages {
    pub fn encode(batch: impl Into<NumberedBatch>, codec: Codec) -> Result<Self> {
        let NumberedBatch {
            schema,
            rows,
            columns,
        } = batch.into();
        let (mut open, mut are_repetitive) = (Vec::new(), Vec::new());
        let mut texts = Vec::new();
        for (field, column) in schema.fields().iter().zip(columns) {
            let is_repetitive = field.metadata().contains_key(REPETITIVE);
            match column {
                Built::Numbered(text) => open.push(Open::Text(text, None)),
                Built::Pieces(text) => add_text(text, is_repetitive, &mut open, &mut texts),
                Built::Array(array) => match array.as_string_opt() {
                    Some(text) => add_text(text.into(), is_repetitive, &mut open, &mut texts),
                    None => add(&array, is_repetitive, &mut open)?,
                },
            }
            are_repetitive.resize(open.len(), is_repetitive);
        }
        let mut leaves = Vec::with_capacity(open.len());
        let mut stored_size = 0;
        for (open, is_repetitive) in open.into_iter().zip(are_repetitive) {
            let leaf = closed(open, rows, &leaves);
            stored_size += match &leaf {
                Leaf::Texts(it) => {
                    it.values.bytes.len() / ratio(is_repetitive, codec) + it.numbers.0.len()
                }
                Leaf::Numbers(it) => it.runs.0.len() * (8 / ratio(is_repetitive, codec)),
            };
            leaves.push(leaf);
        }
        Ok(Self {
            rows,
            leaves,
            stored_size,
        })
    }

    /// About how many bytes it adds to a file, where dictionaries are shared and compressed.
    ///
    /// Hashes and tokens shrink far less than URLs, so the start of each leaf is tried.
    pub fn stored_size(&self, codec: Codec) -> usize {
        let excess = |leaf: &Leaf| {
            let (bytes, sample) = match leaf {
                Leaf::Texts(it) => (
                    it.values.bytes.len(),
                    it.values.bytes.get(..SAMPLE_SIZE)?.into(),
                ),
                Leaf::Numbers(it) => {
                    let runs = it.runs.0.get(..SAMPLE_SIZE / 8)?.iter();
                    let sample = runs.flat_map(|run| run.0.to_le_bytes());
                    (8 * it.runs.0.len(), Vec::from_iter(sample))
                }
            };
            let shrunk = codec.compress(&sample).ok()?.len();
            let (found, assumed) = (
                (bytes as u64 * shrunk as u64 / SAMPLE_SIZE as u64) as usize,
                bytes / ratio(false, codec),
            );
            (shrunk * 5 > SAMPLE_SIZE * 2).then(|| found.saturating_sub(assumed))
        };
        self.stored_size + self.leaves.iter().filter_map(excess).sum::<usize>()
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        self.leaves.iter().map(Leaf::size).sum()
    }
}

/// Adds the leaf of `text` to `open`; and `text` to `texts`, if a later one may be its twin.
fn add_text(
    text: Pieces,
    is_repetitive: bool,
    open: &mut Vec<Open>,
    texts: &mut Vec<(Pieces, usize)>,
) {
    if is_repetitive {
        return open.push(Open::of_text(&text, None, true));
    }
    let leaf = Open::twin(&text, texts, open).unwrap_or_else(|| Open::of_text(&text, None, false));
    texts.push((text, open.len()));
    open.push(leaf);
}

/// Adds the leaves of any other `column`.
fn add(column: &ArrayRef, is_repetitive: bool, open: &mut Vec<Open>) -> Result<()> {
    if let Some(list) = column.as_list_opt() {
        let (levels, leaves) = leaves_of_list(list)?;
        for items in leaves {
            open.push(Open::of(&items, Some(levels.clone()), is_repetitive)?);
        }
    } else {
        open.push(Open::of(column, None, is_repetitive)?);
    }
    Ok(())
}

fn closed(leaf: Open, rows: usize, earlier: &[Leaf]) -> Leaf {
    let (mut numbers, levels, values, twin) = match leaf {
        Open::Numbers(numbers) => return Leaf::Numbers(numbers),
        Open::Text(text, levels) => (text.keys, levels, Some(Arc::new(text.values)), None),
        Open::Rows(text) => return closed(Open::Text(text.into(), None), rows, earlier),
        Open::Twin { keys, of, .. } => (Runs::of(&keys), None, None, Some(of)),
    };
    let levels = levels.unwrap_or_else(|| Levels::of_keys(rows, &mut numbers));
    let other = twin.and_then(|at| earlier[at].texts());
    let values = values.or_else(|| Some(Arc::clone(&other?.values)));
    let values = values.unwrap_or_default();
    let extremes = match other {
        Some(other) if other.numbers == numbers => other.extremes,
        Some(_) => extreme_numbers(&values, numbers.0.iter().map(|run| run.0)),
        // Its own values come first, and then those that twins added.
        None => {
            let own = numbers.0.iter().map(|run| run.0 + 1).max();
            extreme_numbers(&values, 0..own.unwrap_or(0))
        }
    };
    Leaf::Texts(Texts {
        levels,
        numbers,
        values,
        extremes,
        twin,
    })
}

/// By how much a batch's values shrink in a file, judging by URLs.
fn ratio(is_repetitive: bool, codec: Codec) -> usize {
    match codec {
        _ if is_repetitive => 8,
        Codec::None => 1,
        Codec::Snappy | Codec::Lz4 => 2,
        _ => 4,
    }
}
