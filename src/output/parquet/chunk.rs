//! One column of a row group, whatever its values: how it is written, and what the footer says of it.

use std::sync::Arc;

use parquet::{
    basic::{Compression, Encoding, PageType, Type},
    bloom_filter::Sbbf,
    column::writer::ColumnCloseResult,
    file::{
        metadata::{ColumnChunkMetaData, PageEncodingStats},
        statistics::Statistics,
    },
    schema::types::ColumnDescPtr,
};

use super::{
    leaf::Levels,
    page::{FinishedPage, PageList},
};
use crate::{
    config::Codec,
    error::{Error, Result},
    size::unless_fuzzing,
};

/// A plain page ends with the batch that takes it past this many bytes.
const PAGE_SIZE: usize = unless_fuzzing(1 << 20, 512);
/// How often a Bloom filter lets through a value that its row group does not have.
const FALSE_POSITIVES: f64 = 0.01;

/// How one leaf is written, in every row group.
#[derive(Clone)]
pub(super) struct ColumnPlan {
    pub descriptor: ColumnDescPtr,
    /// Readers skip row groups by the dictionaries of such columns, so they always have one.
    pub is_repetitive: bool,
    pub has_bloom_filter: bool,
}

/// A column chunk, ready to be appended.
pub(super) type Closed = (PageList, ColumnCloseResult);

impl ColumnPlan {
    /// Whether a dictionary is worth it for `count` values, of which so many are `distinct`. It adds
    /// two bytes to each, and a compressor finds many repeats by itself.
    pub fn has_dictionary(&self, distinct: usize, count: usize) -> bool {
        match self.descriptor.physical_type() {
            _ if distinct == 0 => false,
            Type::BOOLEAN => false,
            _ if self.is_repetitive => true,
            Type::BYTE_ARRAY => 3 * distinct <= 2 * count,
            _ => 4 * distinct <= count,
        }
    }

    /// The filter of `values`, of which so many are `distinct`, if the column has one.
    pub fn bloom_filter<'a>(
        &self,
        values: impl Iterator<Item = &'a [u8]>,
        distinct: usize,
    ) -> Result<Option<Sbbf>> {
        if !self.has_bloom_filter {
            return Ok(None);
        }
        let filter = Sbbf::new_with_ndv_fpp(distinct.max(1) as u64, FALSE_POSITIVES);
        let mut filter = filter.map_err(Error::internal)?;
        values.for_each(|value| filter.insert(value));
        Ok(Some(filter))
    }

    /// The chunk of `pages`. Its row group has still to tell it how many rows it has.
    pub fn closed(
        &self,
        pages: &[FinishedPage],
        codec: Codec,
        levels: &Levels,
        statistics: Statistics,
        bloom_filter: Option<Sbbf>,
    ) -> Result<Closed> {
        let stats = |page_type, encoding, count: usize| PageEncodingStats {
            page_type,
            encoding,
            count: count as i32,
        };
        let dictionary = pages.first().filter(|page| page.is_dictionary);
        // By these counts a reader knows that no value is outside the dictionary.
        let stats = match dictionary {
            Some(_) => vec![
                stats(PageType::DICTIONARY_PAGE, Encoding::PLAIN, 1),
                stats(
                    PageType::DATA_PAGE,
                    Encoding::RLE_DICTIONARY,
                    pages.len() - 1,
                ),
            ],
            None => vec![stats(PageType::DATA_PAGE, Encoding::PLAIN, pages.len())],
        };
        let sum = |size: fn(&FinishedPage) -> usize| pages.iter().map(size).sum::<usize>() as i64;
        let encodings = stats.iter().map(|it| it.encoding).chain([Encoding::RLE]);
        let metadata = ColumnChunkMetaData::builder(Arc::clone(&self.descriptor))
            .set_dictionary_page_offset(dictionary.map(|_| 0))
            .set_data_page_offset(dictionary.map_or(0, FinishedPage::size) as i64)
            .set_encodings(encodings.collect())
            .set_page_encoding_stats(stats)
            .set_total_compressed_size(sum(FinishedPage::size))
            .set_total_uncompressed_size(sum(|page| page.uncompressed_size))
            .set_compression(compression(codec))
            .set_num_values(levels.count as i64)
            .set_statistics(statistics);
        let metadata = metadata.build().map_err(Error::internal)?;
        let result = ColumnCloseResult {
            bytes_written: metadata.compressed_size() as u64,
            rows_written: 0,
            metadata,
            bloom_filter,
            column_index: None,
            offset_index: None,
        };
        Ok((PageList::new(pages), result))
    }
}

/// The `batches` of each plain page, by the `size` of their values.
pub(super) fn pages_of_about<T>(
    batches: &[T],
    size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = &[T]> {
    let mut held = 0;
    batches.split_inclusive(move |batch| {
        held = size(batch) + if held < PAGE_SIZE { held } else { 0 };
        held >= PAGE_SIZE
    })
}

/// The file records only the codec, not its level.
fn compression(codec: Codec) -> Compression {
    match codec {
        Codec::None => Compression::UNCOMPRESSED,
        Codec::Zstd(_) => Compression::ZSTD(Default::default()),
        Codec::Gzip(_) => Compression::GZIP(Default::default()),
        Codec::Brotli(_) => Compression::BROTLI(Default::default()),
        Codec::Snappy => Compression::SNAPPY,
        Codec::Lz4 => Compression::LZ4_RAW,
    }
}
