//! Bytes in, records out: finding an input's format, cutting it into chunks and decoding them.
//!
//! Nothing here opens a file or a socket. A new format is one file in [`formats`] and one entry
//! in its table.

mod advertools_links;
mod batch;
mod binding;
mod capture_details;
mod chunk;
pub(crate) mod compression;
mod detect;
mod encoding;
mod find_wrappers;
pub(crate) mod formats;
mod header;
pub(crate) mod html;
pub(crate) mod http;
pub(crate) mod json;
mod lines;
mod messages;
mod pace;
mod parquet_file;
mod records;
mod request;
mod row;
mod seekable;
pub(crate) mod time;
mod value;
mod vendors;
pub(crate) mod warc;
mod wrappers;

#[cfg(feature = "python")]
pub(crate) use batch::read_batches;
pub(crate) use batch::{BatchRecords, PARTITION_KEY};
pub(crate) use capture_details::{CaptureDetails, id_hash};
pub(crate) use chunk::{Chunk, Chunks, Format, Head, Input, RangeRead};
pub(crate) use detect::{Opened, detect, format_named, open, open_lines, plain_text};
pub(crate) use lines::{LineChunk, LineCursor, LineFramer, read_lines};
pub(crate) use pace::{Arrival, Pace, read_more};
pub(crate) use parquet_file::ParquetFile;
pub(crate) use records::{LinkField, Record, RecordDecoder, fill_link};
pub(crate) use request::client_behind;
pub(crate) use row::{PriorOutputFields, RecordSink, Row, read_bool};
pub(crate) use seekable::guarded;
pub(crate) use value::{Link, Unreadable, Value};
pub(crate) use wrappers::Wrappers;
