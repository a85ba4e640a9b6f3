//! A leaf of numbers or booleans: its runs in a batch, and its column chunk.

use std::borrow::Cow;

use arrow::{
    array::{Array, AsArray, BooleanBufferBuilder},
    buffer::NullBuffer,
    datatypes::DataType,
};
use parquet::basic::{Encoding, Type};

use super::{
    bounds,
    chunk::{Closed, ColumnPlan, pages_of_about},
    leaf::Levels,
    page::FinishedPage,
};
use crate::{
    config::Codec,
    error::{Error, Result},
    numbering::{Dictionary, Runs, Values},
};

/// One leaf of one batch.
pub(super) struct Numbers {
    pub levels: Levels,
    /// The bits of the values that are there.
    pub runs: Runs<u64>,
}

impl Numbers {
    pub fn of(array: &dyn Array, levels: Levels) -> Result<Self> {
        let (data, nulls) = (array.to_data(), array.nulls());
        let runs = match array.data_type() {
            DataType::Boolean => {
                let truths = array.as_boolean().values();
                Runs::of(&match nulls {
                    Some(nulls) => Vec::from_iter(nulls.valid_indices().map(|at| truths.value(at))),
                    None => Vec::from_iter(truths),
                })
            }
            DataType::Int32 => Runs::of(&present(&data.buffer::<u32>(0)[..array.len()], nulls)),
            DataType::Int64 | DataType::Float64 | DataType::Timestamp(..) => {
                Runs::of(&present(&data.buffer::<u64>(0)[..array.len()], nulls))
            }
            other => {
                return Err(Error::internal(format!(
                    "{other} cannot be written as Parquet"
                )));
            }
        };
        Ok(Self { levels, runs })
    }
}

fn present<'a, T: Copy>(values: &'a [T], nulls: Option<&NullBuffer>) -> Cow<'a, [T]> {
    nulls.map_or(values.into(), |nulls| {
        let mut present = Vec::with_capacity(values.len() - nulls.null_count());
        for (start, end) in nulls.valid_slices() {
            present.extend_from_slice(&values[start..end]);
        }
        present.into()
    })
}

/// The column chunk of a row group's `batches`.
pub(super) fn close(plan: &ColumnPlan, batches: &[Numbers], codec: Codec) -> Result<Closed> {
    match plan.descriptor.physical_type() {
        Type::INT32 => close_of_width::<4>(plan, batches, codec),
        _ => close_of_width::<8>(plan, batches, codec),
    }
}

/// A width that is known makes each hash, comparison and copy a few instructions.
fn close_of_width<const N: usize>(
    plan: &ColumnPlan,
    batches: &[Numbers],
    codec: Codec,
) -> Result<Closed> {
    let levels = Levels::joined(batches.iter().map(|it| &it.levels));
    let count = levels.count - levels.nulls;
    let runs = || batches.iter().flat_map(|it| &it.runs.0);
    let has_dictionary = |distinct| plan.has_dictionary(distinct, count);

    let listed: usize = batches.iter().map(|it| it.runs.0.len()).sum();
    let room = listed.min(count / 4 + 1);
    let mut dictionary = Dictionary::new(Values::new(false, room, N * room));
    let mut numbers = Vec::with_capacity(listed);
    for batch in batches {
        // A Bloom filter is made from all the distinct values.
        if !has_dictionary(dictionary.values.len().max(1)) && !plan.has_bloom_filter {
            break;
        }
        let number =
            |&(bits, count): &(u64, u32)| (dictionary.number(&bits.to_le_bytes()[..N]), count);
        numbers.extend(batch.runs.0.iter().map(number));
    }
    let values = dictionary.values;

    let physical = plan.descriptor.physical_type();
    let pages = if has_dictionary(values.len()) {
        vec![
            FinishedPage::of_dictionary(&values, codec)?,
            FinishedPage::of_numbers(&levels, numbers.into_iter(), values.len(), codec)?,
        ]
    } else {
        let size = |it: &Numbers| N * (it.levels.count - it.levels.nulls);
        let page = |batches| plain_page::<N>(batches, physical, codec);
        pages_of_about(batches, size)
            .map(page)
            .collect::<Result<_>>()?
    };
    let statistics = bounds::of_numbers(physical, runs().map(|run| run.0), levels.nulls);
    let all = (0..values.len() as u32).map(|number| values.get(number));
    let filter = plan.bloom_filter(all, values.len())?;
    plan.closed(&pages, codec, &levels, statistics, filter)
}

fn plain_page<const N: usize>(
    batches: &[Numbers],
    physical: Type,
    codec: Codec,
) -> Result<FinishedPage> {
    let (levels, mut body) = (
        Levels::joined(batches.iter().map(|it| &it.levels)),
        Vec::new(),
    );
    levels.write(&mut body);
    let runs = batches.iter().flat_map(|it| &it.runs.0);
    if physical == Type::BOOLEAN {
        let mut bits = BooleanBufferBuilder::new(0);
        runs.for_each(|&(truth, count)| bits.append_n(count as usize, truth == 1));
        body.extend_from_slice(bits.as_slice());
    } else {
        body.reserve(N * (levels.count - levels.nulls));
        runs.for_each(|&(bits, count)| {
            (0..count).for_each(|_| body.extend_from_slice(&bits.to_le_bytes()[..N]));
        });
    }
    FinishedPage::of_data(&body, levels.count, Encoding::PLAIN, codec)
}
