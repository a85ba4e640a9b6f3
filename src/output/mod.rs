//! Arrow batches in, bytes out.
//!
//! Encoding is apart from appending: any thread can [`Output::prepare`] a batch, and one
//! [`Writer`] appends the results in order.

mod cell;
mod codec;
mod ipc;
mod packed;
pub(crate) mod parquet;
mod table;
mod target;
mod text;
mod writer;
pub(crate) mod xlsx;

use arrow::{array::RecordBatch, datatypes::SchemaRef};

pub(crate) use cell::write_json_row;
pub(crate) use table::LOG_COLUMNS;
pub(crate) use target::Target;
pub(crate) use writer::{Prepared, Writer};

use crate::{columns::NumberedBatch, config::OutputFormat, error::Result, storage::Destination};

/// A format and a schema.
#[derive(Clone)]
pub(crate) struct Output {
    target: Target,
    schema: SchemaRef,
}

impl Output {
    pub fn new(target: Target, schema: SchemaRef) -> Self {
        Self { target, schema }
    }

    pub fn prepare(&self, batch: RecordBatch) -> Result<Prepared> {
        Ok(match self.target.format {
            OutputFormat::Parquet => self.prepare_numbered(batch.into())?,
            OutputFormat::Arrow | OutputFormat::Table | OutputFormat::Xlsx => {
                Prepared::Batch(batch)
            }
            _ => Prepared::Text(text::encode(&batch, &self.target)?),
        })
    }

    /// For an output that [takes these](Target::takes_numbered).
    pub fn prepare_numbered(&self, batch: NumberedBatch) -> Result<Prepared> {
        parquet::Pages::encode(batch, self.target.codec).map(Prepared::Pages)
    }

    pub fn takes_numbered(&self) -> bool {
        self.target.takes_numbered()
    }

    pub fn writer(&self, destination: Box<dyn Destination>) -> Result<Box<dyn Writer>> {
        let Self { target, schema } = self;
        Ok(match target.format {
            OutputFormat::Parquet => Box::new(parquet::ParquetWriter::new(
                destination,
                schema,
                target.codec,
            )?),
            OutputFormat::Arrow => Box::new(ipc::IpcWriter::new(destination, schema, target)?),
            OutputFormat::Xlsx => Box::new(xlsx::XlsxWriter::new(destination, schema)?),
            OutputFormat::Table => Box::new(table::TableWriter::new(
                destination,
                schema,
                target.adapts_to_logs,
            )),
            _ => Box::new(text::TextWriter::new(destination, schema, target)?),
        })
    }
}
