//! The Parquet encoder against the parquet crate's reader.

use std::{
    io::{self, Write},
    sync::{Arc, mpsc},
};

use arrow::{
    array::{
        Array, ArrayRef, AsArray, BooleanArray, Float64Array, Int32Array, Int64Array, ListArray,
        RecordBatch, StringArray, StructArray, TimestampMicrosecondArray,
    },
    buffer::OffsetBuffer,
    compute::{self, concat_batches},
    datatypes::{DataType, Field, Int64Type, Schema},
};
use bytes::Bytes;
use parquet::{
    arrow::arrow_reader::ParquetRecordBatchReaderBuilder as Reader, file::statistics::Statistics,
};

use crate::{
    columns::{BLOOM_FILTER, REPETITIVE},
    config::Codec,
    error::Result,
    output::parquet::{Pages, ParquetWriter},
    storage::Destination,
};

const MOST_ROWS: usize = 600;

/// A byte that says how it repeats and where it is null, and a text.
type Row = (u8, String);

/// Writes a table and reads it back. The first six bytes of `data` choose the size of the batches,
/// the codec and four columns. Each line after them is a [`Row`].
pub fn parquet(data: &[u8]) {
    let Some(([batch, switches, kinds @ ..], lines)) = data.split_first_chunk::<6>() else {
        return;
    };
    let rows = lines.split(|&byte| byte == b'\n').flat_map(|line| {
        let (&flags, text) = line.split_first().unwrap_or((&0, b""));
        let count = [1, 1, 1, 2, 3, 7, 9, 70][usize::from(flags >> 5)];
        std::iter::repeat_n((flags, String::from_utf8_lossy(text).into()), count)
    });
    let rows: Vec<Row> = rows.take(MOST_ROWS).collect();
    let columns = Vec::from_iter((0..).zip(kinds).map(|(at, kind)| column(&rows, at, *kind)));
    let fields = (columns.iter().zip(kinds).enumerate()).map(|(at, (column, kind))| {
        let may_filter = *column.data_type() != DataType::Boolean;
        let marks = [
            (REPETITIVE, kind & 16 != 0),
            (BLOOM_FILTER, kind & 32 != 0 && may_filter),
        ];
        let mut field = Field::new(format!("c{at}"), column.data_type().clone(), true);
        for (mark, _) in marks.into_iter().filter(|mark| mark.1) {
            (field.metadata_mut()).insert(mark.to_owned(), "true".to_owned());
        }
        field
    });
    let table = RecordBatch::try_new(Schema::new(Vec::from_iter(fields)).into(), columns).unwrap();
    let file = written(&table, 1 + usize::from(*batch), *switches);

    let reader = Reader::try_new(file).unwrap();
    check_groups(&reader, &table);
    let batches = Vec::from_iter(reader.build().unwrap().map(Result::unwrap));
    assert_eq!(concat_batches(&table.schema(), &batches).unwrap(), table);
}

/// Text columns are twins, but for the rows whose flags single them out.
fn column(rows: &[Row], at: u8, kind: u8) -> ArrayRef {
    let texts = rows.iter().map(|(flags, text)| match flags & 31 {
        0 => None,
        own if own == 1 + at => None,
        own if own == 5 + at => Some(&text[..text.floor_char_boundary(text.len() / 2)]),
        _ => Some(text.as_str()),
    });
    let number = |text: &str| (text.bytes()).fold(0, |all, it| all << 8 | i64::from(!it));
    let numbers = texts.clone().map(|text| text.map(number));
    match kind & 15 {
        2 => Arc::new(Int32Array::from_iter(numbers.map(|it| Some(it? as i32)))),
        3 => Arc::new(Int64Array::from_iter(numbers)),
        4 => Arc::new(TimestampMicrosecondArray::from_iter(numbers).with_timezone("UTC")),
        5 => Arc::new(Float64Array::from_iter(
            numbers.map(|it| Some(f64::from_bits(it? as u64))),
        )),
        6 => Arc::new(BooleanArray::from_iter(numbers.map(|it| Some(it? & 1 > 0)))),
        7 | 8 => list(&Vec::from_iter(texts), kind & 15 == 8),
        _ => Arc::new(StringArray::from_iter(texts)),
    }
}

/// The first parts of each text, alone or as pairs.
fn list(texts: &[Option<&str>], has_pairs: bool) -> ArrayRef {
    let lists = (texts.iter()).map(|it| it.unwrap_or_default().split_terminator('/').take(9));
    let offsets = OffsetBuffer::from_lengths(lists.clone().map(Iterator::count));
    let mut items: ArrayRef = Arc::new(StringArray::from_iter_values(Vec::from_iter(
        lists.flatten(),
    )));
    if has_pairs {
        let field = |name| Arc::new(Field::new(name, DataType::Utf8, true));
        let pairs = ["name", "value"].map(|name| (field(name), items.clone()));
        items = Arc::new(StructArray::from(pairs.to_vec()));
    }
    let item = Field::new("element", items.data_type().clone(), true);
    let present = texts.iter().map(Option::is_some).collect();
    Arc::new(ListArray::new(item.into(), offsets, items, Some(present)))
}

fn written(table: &RecordBatch, batch: usize, switches: u8) -> Bytes {
    let codecs = [Codec::None, Codec::Lz4, Codec::Snappy, Codec::Zstd(1)];
    let (codec, (sender, pieces)) = (codecs[usize::from(switches & 3)], mpsc::channel());
    let mut writer = ParquetWriter::new(Box::new(Sent(sender)), &table.schema(), codec).unwrap();
    for start in (0..table.num_rows()).step_by(batch) {
        let rows = table.slice(start, batch.min(table.num_rows() - start));
        let mut pages = Pages::encode(rows, codec).unwrap();
        if switches & 4 != 0 {
            pages = Pages::unpack(&mut pages.pack().into()).unwrap();
        }
        writer.append_pages(pages).unwrap();
    }
    writer.close().unwrap();
    Vec::from_iter(pieces).concat().into()
}

/// A reader skips a row group by its bounds and its Bloom filter, so those must cover each value.
fn check_groups(reader: &Reader<Bytes>, table: &RecordBatch) {
    let (mut start, leaves) = (0, reader.parquet_schema());
    for (number, group) in reader.metadata().row_groups().iter().enumerate() {
        let rows = table.slice(start, group.num_rows() as usize);
        start += rows.num_rows();
        for (leaf, chunk) in group.columns().iter().enumerate() {
            let column = rows.column(leaves.get_column_root_idx(leaf));
            let found = chunk.statistics().unwrap();
            if !column.data_type().is_nested() {
                assert_eq!(found.null_count_opt(), Some(column.null_count() as u64));
            }
            if let (Statistics::Int64(found), Some(numbers)) =
                (found, column.as_primitive_opt::<Int64Type>())
            {
                let bounds = [found.min_opt(), found.max_opt()].map(Option::<&_>::copied);
                assert_eq!(bounds, [compute::min(numbers), compute::max(numbers)]);
            }
            let filter = reader.get_row_group_column_bloom_filter(number, leaf);
            let (filter, texts) = (filter.unwrap(), column.as_string_opt::<i32>());
            for text in texts.into_iter().flatten().flatten() {
                assert!(found.min_bytes_opt() <= Some(text.as_bytes()));
                assert!(found.max_bytes_opt().is_none_or(|it| it >= text.as_bytes()));
                assert!(filter.as_ref().is_none_or(|it| it.check(text)));
            }
        }
    }
}

struct Sent(mpsc::Sender<Vec<u8>>);

impl Write for Sent {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Destination for Sent {
    fn commit(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
