//! What the workers make of a batch for a dataset or a table.

use std::sync::Arc;

use crate::{
    dataset::{Partitioning, Slice},
    engine::Mapper,
    output::Target,
};

/// Encodes the rows of each partition apart.
pub(super) fn mapper(partitioning: &Arc<Partitioning>, target: Target) -> Mapper<Vec<Slice>> {
    let shared = Arc::clone(partitioning);
    let sized = |slices: Vec<Slice>| {
        let size = slices.iter().map(Slice::size).sum();
        (slices, size)
    };
    let split = match partitioning.folders.is_empty() && target.takes_numbered() {
        true => Mapper::of_numbered(move |batch| Ok(sized(vec![Slice::whole(batch, target)?]))),
        false => Mapper::of_batches(move |batch| shared.split(&batch, target).map(sized)),
    };
    split.needing(partitioning.computed.columns().iter().copied())
}
