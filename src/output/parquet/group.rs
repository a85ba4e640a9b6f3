//! A row group: its batches while it is open, and its column chunks while any threads close them.

use std::{collections::VecDeque, mem};

use super::{
    chunk::{Closed, ColumnPlan},
    joined,
    numbers::{self, Numbers},
    pages::{Leaf, Pages},
    texts::{self, Texts},
};
use crate::{config::Codec, error::Result, offload::Offered, size::unless_fuzzing};

/// A row group ends with the batch that takes it past either of these.
const GROUP_ROWS: usize = unless_fuzzing(128 << 10, 256);
pub(super) const GROUP_BYTES: usize = 24 << 20;
/// Batches of fewer rows than this are joined, so many at a time.
const FEW_ROWS: usize = unless_fuzzing(256, 8);
const JOINED: usize = unless_fuzzing(128, 4);

#[derive(Default)]
pub(super) struct OpenGroup {
    leaves: Vec<Batches>,
    /// The last batches, if they have few rows.
    small: Vec<Pages>,
    rows: usize,
    held: usize,
}

/// Those of one leaf, which are all of one kind.
#[derive(Default)]
struct Batches {
    texts: Vec<Texts>,
    numbers: Vec<Numbers>,
    size: usize,
}

impl OpenGroup {
    pub fn add(&mut self, pages: Pages) {
        self.rows += pages.rows;
        self.held += pages.size();
        if pages.rows >= FEW_ROWS || self.small.len() == JOINED {
            self.join_small();
        }
        match pages.rows < FEW_ROWS {
            true => self.small.push(pages),
            false => self.add_leaves(pages.leaves),
        }
    }

    fn join_small(&mut self) {
        let small = mem::take(&mut self.small);
        if !small.is_empty() {
            self.add_leaves(joined::leaves(&small));
        }
    }

    fn add_leaves(&mut self, leaves: Vec<Leaf>) {
        self.leaves.resize_with(leaves.len(), Batches::default);
        for (batches, leaf) in self.leaves.iter_mut().zip(leaves) {
            batches.size += leaf.size();
            match leaf {
                Leaf::Texts(texts) => batches.texts.push(texts),
                Leaf::Numbers(numbers) => batches.numbers.push(numbers),
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.rows >= GROUP_ROWS || self.held >= GROUP_BYTES
    }

    /// `None` if it has no rows.
    pub fn close(mut self, plans: &[ColumnPlan], codec: Codec) -> Option<ClosingGroup> {
        let rows = Some(self.rows).filter(|&rows| rows > 0)?;
        self.join_small();
        let mut sets = self.sets_of_twins();
        // The longest work starts first.
        sets.sort_by_key(|set| std::cmp::Reverse(self.leaves[set[0]].size));
        let offer = |set: Vec<usize>| {
            let numbers = mem::take(&mut self.leaves[set[0]].numbers);
            let take = |&at: &usize| (plans[at].clone(), mem::take(&mut self.leaves[at].texts));
            let twins = Vec::from_iter(set.iter().map(take));
            Offered::new(move || {
                let mut chunks = match numbers.is_empty() {
                    true => texts::close(&twins, codec)?,
                    false => vec![numbers::close(&twins[0].0, &numbers, codec)?],
                };
                (chunks.iter_mut()).for_each(|chunk| chunk.1.rows_written = rows as u64);
                Ok(Vec::from_iter(set.into_iter().zip(chunks)))
            })
        };
        Some(ClosingGroup(sets.into_iter().map(offer).collect()))
    }

    /// Each leaf of text goes with the one that is its twin in three batches of four, or else alone.
    fn sets_of_twins(&self) -> Vec<Vec<usize>> {
        let mut sets: Vec<Vec<usize>> = Vec::new();
        for (at, Batches { texts, .. }) in self.leaves.iter().enumerate() {
            let is_twin = |set: &&mut Vec<usize>| {
                let is_in_set = |it: &&Texts| it.twin.is_some_and(|twin| set.contains(&twin));
                4 * texts.iter().filter(is_in_set).count() >= 3 * texts.len().max(1)
            };
            match sets.iter_mut().find(is_twin) {
                Some(set) => set.push(at),
                None => sets.push(vec![at]),
            }
        }
        sets
    }
}

/// Column chunks, each with the position of its leaf.
type Chunks = Result<Vec<(usize, Closed)>>;

pub(super) struct ClosingGroup(VecDeque<Offered<Chunks>>);

impl ClosingGroup {
    pub fn is_done(&self) -> bool {
        self.0.iter().all(Offered::is_done)
    }

    /// The column chunks, in the order of the schema.
    pub fn finish(mut self) -> Result<impl Iterator<Item = Closed>> {
        let mut chunks = Vec::new();
        while let Some(set) = self.0.pop_front() {
            chunks.extend(set.take(&self.0)?);
        }
        chunks.sort_by_key(|(at, _)| *at);
        Ok(chunks.into_iter().map(|(_, chunk)| chunk))
    }
}
