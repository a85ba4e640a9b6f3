//! A leaf of text: its numbered values in a batch, and its column chunk.

use std::sync::Arc;

use super::{
    bounds,
    chunk::{Closed, ColumnPlan, pages_of_about},
    leaf::Levels,
    page::FinishedPage,
};
use crate::{
    config::Codec,
    error::Result,
    numbering::{Dictionary, Runs, Values, at_least_distinct},
};

/// One leaf of one batch.
pub(super) struct Texts {
    pub levels: Levels,
    /// Those of the values that are there.
    pub numbers: Runs,
    /// They need not be distinct.
    pub values: Arc<Values>,
    /// The numbers of the least and the greatest value.
    pub extremes: Option<[u32; 2]>,
    /// The earlier leaf that mostly has the same text in the same row, as `url` has for
    /// `normalized`. The two share `values`.
    pub twin: Option<usize>,
}

/// Closes the chunks of a leaf and its twins, which get one dictionary, compressed once.
pub(super) fn close(twins: &[(ColumnPlan, Vec<Texts>)], codec: Codec) -> Result<Vec<Closed>> {
    let batches = Vec::from_iter(twins.iter().map(|(_, batches)| batches.as_slice()));
    let plan = &twins[0].0;
    let levels = Vec::from_iter(batches.iter().map(|batches| joined_levels(batches)));
    // In logs and lists, `href`, `url` and `normalized` are often equal throughout.
    let is_same = |(a, b): (&Texts, &Texts)| {
        Arc::ptr_eq(&a.values, &b.values) && a.numbers == b.numbers && a.levels == b.levels
    };
    let equal_to = |at: usize| (0..at).find(|&it| batches[it].iter().zip(batches[at]).all(is_same));
    let equal_to = Vec::from_iter((0..twins.len()).map(equal_to));
    let unequal = levels.iter().zip(&equal_to).filter(|it| it.1.is_none());
    let count: usize = unequal.map(|(it, _)| it.count - it.nulls).sum();

    // The hashes mostly prove it when there are too many values, and spare making a dictionary.
    let listed = values_of(&batches).map(Values::len).sum();
    let at_least = at_least_distinct(values_of(&batches).flat_map(Values::hashes), listed);
    let has_filter = twins.iter().any(|(plan, _)| plan.has_bloom_filter);
    let merged = (has_filter || plan.has_dictionary(at_least, count))
        .then(|| Merged::of(&batches, listed.min(at_least + at_least / 16)));
    let distinct = merged.as_ref().map_or(0, |it| it.values.len());
    let dictionary = match merged.filter(|_| plan.has_dictionary(distinct, count)) {
        Some(merged) => Some((FinishedPage::of_dictionary(&merged.values, codec)?, merged)),
        None => None,
    };

    let mut all_pages: Vec<Vec<FinishedPage>> = Vec::new();
    let mut closed = Vec::new();
    for (at, (plan, batches)) in twins.iter().enumerate() {
        let pages = match (equal_to[at], &dictionary) {
            (Some(earlier), _) => all_pages[earlier].clone(),
            (None, Some((dictionary, merged))) => {
                let numbers = merged.renumbered(at, batches);
                let numbers = FinishedPage::of_numbers(&levels[at], numbers, distinct, codec)?;
                vec![dictionary.clone(), numbers]
            }
            (None, None) => plain_pages(batches, codec)?,
        };
        let extremes = batches.iter().flat_map(|batch| {
            let numbers = batch.extremes.into_iter().flatten();
            numbers.map(|number| batch.values.get(number))
        });
        let statistics = bounds::of_texts(extremes, levels[at].nulls);
        let all = batches.iter().flat_map(|batch| {
            let runs = batch.numbers.0.iter();
            runs.map(|&(number, _)| batch.values.get(number))
        });
        let filter = plan.bloom_filter(all, distinct)?;
        closed.push(plan.closed(&pages, codec, &levels[at], statistics, filter)?);
        all_pages.push(pages);
    }
    Ok(closed)
}

/// Each batch of each of `twins`, in the order of the rows: the position of its leaf, the batch,
/// and whether its values are other than those of the one before.
fn in_order<'a>(twins: &[&'a [Texts]]) -> impl Iterator<Item = (usize, &'a Texts, bool)> {
    (0..twins[0].len()).flat_map(move |at| {
        (0..twins.len()).map(move |leaf| {
            let values = |leaf: usize| &twins[leaf][at].values;
            let is_new = leaf == 0 || !Arc::ptr_eq(values(leaf - 1), values(leaf));
            (leaf, &twins[leaf][at], is_new)
        })
    })
}

fn values_of<'a>(twins: &[&'a [Texts]]) -> impl Iterator<Item = &'a Values> {
    in_order(twins).filter_map(|(_, batch, is_new)| is_new.then_some(&*batch.values))
}

/// The distinct values of some twins.
struct Merged {
    values: Values,
    /// For the values of one batch after another, their numbers here.
    numbers: Vec<u32>,
    /// For each batch of each twin, where those of its values start.
    starts: Vec<Vec<usize>>,
}

impl Merged {
    /// There are about `count`.
    fn of(twins: &[&[Texts]], count: usize) -> Self {
        let sum = |size: fn(&Values) -> usize| values_of(twins).map(size).sum::<usize>();
        let each = sum(|it| it.bytes.len()) / sum(Values::len).max(1);
        let mut dictionary = Dictionary::new(Values::new(true, count, each * count));
        let mut numbers = Vec::with_capacity(sum(Values::len));
        let mut starts = vec![Vec::new(); twins.len()];
        for (leaf, batch, is_new) in in_order(twins) {
            if is_new {
                dictionary.merge(&batch.values, &mut numbers);
            }
            starts[leaf].push(numbers.len() - batch.values.len());
        }
        Self {
            values: dictionary.values,
            numbers,
            starts,
        }
    }

    /// The runs of the twin at `leaf`.
    fn renumbered(&self, leaf: usize, batches: &[Texts]) -> impl Iterator<Item = (u32, u32)> {
        (batches.iter().zip(&self.starts[leaf])).flat_map(|(batch, &start)| {
            let (here, runs) = (&self.numbers[start..], batch.numbers.0.iter());
            runs.map(|&(number, count)| (here[number as usize], count))
        })
    }
}

fn joined_levels(batches: &[Texts]) -> Levels {
    Levels::joined(batches.iter().map(|it| &it.levels))
}

fn plain_pages(batches: &[Texts], codec: Codec) -> Result<Vec<FinishedPage>> {
    let mut body = Vec::new();
    let page = |batches: &[Texts]| {
        let levels = joined_levels(batches);
        body.clear();
        levels.write(&mut body);
        let first = body.len();
        body.reserve(batches.iter().map(|it| it.values.bytes.len()).sum());
        batches.iter().for_each(|it| write_plain(it, &mut body));
        FinishedPage::of_texts(&body, first, levels.count, codec)
    };
    let pages = pages_of_about(batches, |it| it.values.bytes.len());
    pages.map(page).collect()
}

/// Values whose numbers follow each other are copied together.
fn write_plain(batch: &Texts, out: &mut Vec<u8>) {
    let mut owed = 0..0;
    for &(number, count) in &batch.numbers.0 {
        for _ in 0..count {
            if number != owed.end {
                out.extend_from_slice(batch.values.plain(owed));
                owed = number..number;
            }
            owed.end += 1;
        }
    }
    out.extend_from_slice(batch.values.plain(owed));
}
