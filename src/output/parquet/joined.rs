//! Joining batches of a few rows, such as a chunk of large pages gives. Apart, their many small
//! buffers would take far more memory than their values.

use std::sync::Arc;

use super::{
    bounds::extreme_numbers,
    leaf::Levels,
    numbers::Numbers,
    pages::{Leaf, Pages},
    texts::Texts,
};
use crate::numbering::{Runs, Values};

/// The leaves of all the rows of `batches`.
pub(super) fn leaves(batches: &[Pages]) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for at in 0..batches.first().map_or(0, |it| it.leaves.len()) {
        let (mut texts, mut numbers) = (Vec::new(), Vec::new());
        for batch in batches {
            match &batch.leaves[at] {
                Leaf::Texts(it) => texts.push(it),
                Leaf::Numbers(it) => numbers.push(it),
            }
        }
        leaves.push(match texts.is_empty() {
            true => Leaf::Numbers(Numbers {
                levels: Levels::joined(numbers.iter().map(|it| &it.levels)),
                runs: Runs(numbers.iter().flat_map(|it| &it.runs.0).copied().collect()),
            }),
            false => Leaf::Texts(of_texts(&texts, &leaves)),
        });
    }
    leaves
}

/// It is a twin only if it is the same one's in all `parts`.
fn of_texts(parts: &[&Texts], earlier: &[Leaf]) -> Texts {
    let twin = (parts[0].twin).filter(|&twin| parts.iter().all(|it| it.twin == Some(twin)));
    let values = match twin.and_then(|twin| earlier[twin].texts()) {
        Some(other) => Arc::clone(&other.values),
        None => {
            let sum = |size: fn(&Values) -> usize| parts.iter().map(|it| size(&it.values)).sum();
            let text = sum(|it| it.bytes.len() - it.prefix * it.len());
            let mut values = Values::new(true, sum(Values::len), text);
            parts.iter().for_each(|it| values.append(&it.values));
            Arc::new(values)
        }
    };
    let (mut numbers, mut ends, mut first) = (Runs::default(), Vec::new(), 0);
    for part in parts {
        let runs = part.numbers.0.iter();
        (numbers.0).extend(runs.map(|&(number, count)| (first + number, count)));
        ends.extend(part.extremes.into_iter().flatten().map(|it| first + it));
        first += part.values.len() as u32;
    }
    Texts {
        levels: Levels::joined(parts.iter().map(|it| &it.levels)),
        numbers,
        extremes: extreme_numbers(&values, ends.into_iter()),
        values,
        twin,
    }
}
