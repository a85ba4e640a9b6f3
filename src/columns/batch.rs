//! Rows in, Arrow batches out.

use arrow::{array::RecordBatch, datatypes::SchemaRef};

use super::{
    Column, Facts, Selection,
    builder::{Built, ColumnBuilder},
    kept::KeptBuilder,
    numbers_and_lists::Int64,
    table::Builders,
};
use crate::{
    error::{Error, Result},
    robots::Judgement,
};

/// As a `RecordBatch`, but text that repeats may have been numbered as it was built, and the parts of
/// URLs left where they lie. That spares Parquet a copy of each row's text, and a second look at it.
pub(crate) struct NumberedBatch {
    pub schema: SchemaRef,
    pub rows: usize,
    pub columns: Vec<Built>,
}

impl From<RecordBatch> for NumberedBatch {
    fn from(batch: RecordBatch) -> Self {
        let (schema, arrays, rows) = batch.into_parts();
        Self {
            schema,
            rows,
            columns: arrays.into_iter().map(Built::Array).collect(),
        }
    }
}

/// Collects the chosen columns.
pub(crate) struct BatchBuilder {
    schema: SchemaRef,
    order: Vec<Column>,
    builders: Builders,
    kept: Vec<KeptBuilder>,
    record_numbers: Option<Int64>,
    rows: usize,
    scratch: String,
}

impl BatchBuilder {
    /// `schema` has the fields of `selection`.
    pub fn new(selection: &Selection, schema: SchemaRef) -> Self {
        Self::with(selection, schema, false)
    }

    /// One that `numbers` can only [`finish_numbered`](Self::finish_numbered).
    pub fn with(selection: &Selection, schema: SchemaRef, numbers: bool) -> Self {
        Self {
            schema,
            order: selection.columns.clone(),
            builders: Builders::new(&selection.columns, numbers),
            kept: selection
                .kept
                .iter()
                .map(|keep| KeptBuilder::new(keep.kind))
                .collect(),
            record_numbers: selection.numbers_records.then(Int64::default),
            rows: 0,
            scratch: String::new(),
        }
    }

    /// Adds a row, and gives the bytes of its texts. `unreadable` is told the position of each kept
    /// field that is not of its type.
    #[inline(always)]
    pub fn push(&mut self, facts: &Facts<'_>, mut unreadable: impl FnMut(usize)) -> usize {
        let mut size = self.builders.push(facts, &mut self.scratch);
        for (position, builder) in self.kept.iter_mut().enumerate() {
            match builder.push(facts.row.kept.get(position).copied().unwrap_or_default()) {
                Ok(more) => size += more,
                Err(_) => unreadable(position),
            }
        }
        if let Some(numbers) = &mut self.record_numbers {
            numbers.push(Some(facts.row.line.cast_signed()));
        }
        self.rows += 1;
        size
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Fills `robots` and `robots_line` in a `row` that was added with no judgement.
    #[inline(always)]
    pub fn set_judgement(&mut self, row: usize, judgement: &Judgement<'_>) {
        self.builders.spans.set_judgement(row, judgement);
    }

    /// About how many bytes the rows so far take.
    pub fn size(&self) -> usize {
        let kept: usize = self.kept.iter().map(KeptBuilder::variable_size).sum();
        self.builders.variable_size() + kept + self.rows * self.schema.fields().len() * 5
    }

    /// The rows so far, if there are any.
    pub fn finish(&mut self) -> Result<Option<RecordBatch>> {
        let Some(batch) = self.finish_numbered() else {
            return Ok(None);
        };
        let arrays = batch.columns.into_iter().filter_map(|column| match column {
            Built::Array(array) => Some(array),
            Built::Numbered(_) | Built::Pieces(_) => None,
        });
        RecordBatch::try_new(batch.schema, arrays.collect())
            .map(Some)
            .map_err(Error::internal)
    }

    pub fn finish_numbered(&mut self) -> Option<NumberedBatch> {
        let rows = Some(std::mem::take(&mut self.rows)).filter(|&rows| rows > 0)?;
        let mut columns = self.builders.finish(&self.order);
        columns.extend(self.kept.iter_mut().map(|it| Built::Array(it.finish())));
        columns.extend(self.record_numbers.iter_mut().map(Int64::built));
        Some(NumberedBatch {
            schema: self.schema.clone(),
            rows,
            columns,
        })
    }
}
