use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
};

use arrow::{
    array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray},
    compute::concat_batches,
    datatypes::{DataType, Field, Schema},
};
use bytes::Bytes;
use parquet::{
    arrow::arrow_reader::ParquetRecordBatchReaderBuilder as Reader, basic::Encoding,
    file::metadata::ColumnChunkMetaData,
};
use proptest::{collection::vec, option::weighted, prelude::*};

use super::{Pages, ParquetWriter};
use crate::{
    columns::BLOOM_FILTER, config::Codec, error::Result, offload::Helpers, storage::Destination,
};

#[derive(Clone, Default)]
struct InMemory(Arc<Mutex<Vec<u8>>>);

impl Write for InMemory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Destination for InMemory {
    fn commit(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// Writes `columns` in batches of `rows`, all with Bloom filters, and checks that they read back.
fn written(columns: Vec<ArrayRef>, rows: usize) -> Reader<Bytes> {
    let field = |(at, column): (usize, &ArrayRef)| {
        Field::new(format!("c{at}"), column.data_type().clone(), true)
            .with_metadata([(BLOOM_FILTER.to_owned(), "true".to_owned())])
    };
    let schema = Schema::new(Vec::from_iter(columns.iter().enumerate().map(field)));
    let all = RecordBatch::try_new(schema.into(), columns).unwrap();
    let write = |packs: bool| {
        let (file, codec) = (InMemory::default(), Codec::None);
        let mut writer = ParquetWriter::new(Box::new(file.clone()), &all.schema(), codec).unwrap();
        for start in (0..all.num_rows()).step_by(rows) {
            let batch = all.slice(start, rows.min(all.num_rows() - start));
            let mut pages = Pages::encode(batch, codec).unwrap();
            if packs {
                pages = Pages::unpack(&mut pages.pack().into()).unwrap();
            }
            writer.append_pages(pages).unwrap();
        }
        writer.close().unwrap();
        Bytes::from(file.0.lock().unwrap().clone())
    };
    let file = write(false);
    assert!(file == Helpers::lend(Helpers::eager(), || write(true)));
    let read = Reader::try_new(file.clone()).unwrap().build().unwrap();
    let batches = Vec::from_iter(read.map(Result::unwrap));
    assert_eq!(concat_batches(&all.schema(), &batches).unwrap(), all);
    Reader::try_new(file).unwrap()
}

fn texts(count: usize, text: impl Fn(usize) -> String) -> ArrayRef {
    Arc::new(StringArray::from_iter_values((0..count).map(text)))
}

fn numbers(count: i64, number: impl Fn(i64) -> i64) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values((0..count).map(number)))
}

#[test]
fn the_values_of_a_whole_row_group_decide_on_a_dictionary() {
    // No batch has a value twice.
    let file = written(
        vec![
            texts(3000, |row| format!("/a/{}", row % 500)),
            texts(3000, |row| format!("/{row:0>500}")),
            numbers(3000, |row| row % 500),
            numbers(3000, |row| row),
        ],
        100,
    );
    let encodings = |chunk: &ColumnChunkMetaData| {
        Vec::from_iter(chunk.page_encoding_stats_mask().unwrap().encodings())
    };
    let found = Vec::from_iter(file.metadata().row_group(0).columns().iter().map(encodings));
    let (dictionary, plain) = ([Encoding::RLE_DICTIONARY], [Encoding::PLAIN]);
    assert_eq!(found, [dictionary, plain, dictionary, plain]);
}

#[test]
fn twins_share_a_dictionary_but_not_their_bounds_or_filters() {
    let url = |row: usize| format!("https://example.com/{row:04}");
    let other = |row: usize| {
        if row.is_multiple_of(100) {
            "z".into()
        } else {
            url(row)
        }
    };
    let file = written(vec![texts(1000, url), texts(1000, other)], 250);
    let [first, second] = file.metadata().row_group(0).columns() else {
        panic!()
    };
    let dictionary_size =
        |it: &ColumnChunkMetaData| it.data_page_offset() - it.dictionary_page_offset().unwrap();
    assert_eq!(dictionary_size(first), dictionary_size(second));
    for (at, chunk, bounds, absent) in [
        (0, first, [url(0), url(999)], "z".into()),
        (1, second, [url(1), "z".into()], url(0)),
    ] {
        let statistics = chunk.statistics().unwrap();
        let found = [statistics.min_bytes_opt(), statistics.max_bytes_opt()];
        assert_eq!(found, bounds.each_ref().map(|it| Some(it.as_bytes())));
        let filter = file.get_row_group_column_bloom_filter(0, at);
        let filter = filter.unwrap().unwrap();
        assert!(bounds.iter().all(|it| filter.check(it.as_str())));
        assert!(!filter.check(absent.as_str()));
    }
}

#[test]
fn small_batches_are_joined_among_large_ones() {
    let url = |row: usize| format!("/{:04}", row * 7 % 1500);
    // A twin in some batches and not in others.
    let other = |row: usize| {
        if row % 400 < 390 {
            url(row)
        } else {
            row.to_string()
        }
    };
    for rows in [1, 7, 300] {
        let columns = vec![
            texts(1000, url),
            texts(1000, other),
            numbers(1000, |row| -row),
        ];
        let file = written(columns, rows);
        let bounds = |at: usize| {
            let found = file
                .metadata()
                .row_group(0)
                .column(at)
                .statistics()
                .unwrap();
            [found.min_bytes_opt(), found.max_bytes_opt()].map(|it| it.unwrap().to_vec())
        };
        let greatest = (0..1000).map(url).max().unwrap();
        assert_eq!(bounds(0), [b"/0000", greatest.as_bytes()]);
        assert_eq!(bounds(1), [&b"/0000"[..], b"799"]);
        assert_eq!(bounds(2), [-999_i64, 0].map(i64::to_le_bytes));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn any_rows_read_back(
        rows in vec((weighted(0.9, "[ab]{0,5}"), 0..12_u8, any::<Option<bool>>()), 1..80),
        batch in 1..40_usize,
    ) {
        // Twins, except where `edit` says.
        let twin = |changed: u8| -> ArrayRef {
            Arc::new(StringArray::from_iter(rows.iter().map(|(text, edit, _)| match *edit {
                0 if changed == 1 => None,
                edit if edit == changed => Some("other"),
                _ => text.as_deref(),
            })))
        };
        let truths = Arc::new(BooleanArray::from_iter(rows.iter().map(|row| row.2)));
        let edits = Arc::new(Int64Array::from_iter(rows.iter().map(|row| row.2.map(|_| row.1.into()))));
        let nulls = arrow::array::new_null_array(&DataType::Utf8, rows.len());
        written(vec![twin(99), twin(1), nulls, twin(99), twin(2), truths, edits], batch);
    }
}
