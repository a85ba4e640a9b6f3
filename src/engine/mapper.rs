//! The share of a consumer's work that runs in the workers.

use std::{any::Any, sync::Arc};

use arrow::array::RecordBatch;

use crate::{
    columns::{Column, Facts, NumberedBatch},
    error::{Error, Result},
    robots::Visitor,
    url::Url,
};

/// A row that has passed the filters, with its URLs still parsed.
pub(crate) struct CollectedRow<'a> {
    pub facts: &'a Facts<'a>,
    /// `None` if the row has no page, or an invalid one.
    pub page: Option<&'a Url>,
    /// Looked for only if the column `bot` is needed.
    pub visitor: Option<&'a Visitor<'a>>,
}

/// Takes the rows of one chunk, for a consumer that wants no Arrow.
pub(crate) trait Collector: Any + Send {
    fn add(&mut self, row: &CollectedRow<'_>);

    /// About how many bytes of memory it holds.
    fn size(&self) -> usize;
}

pub(super) type NewCollector = Arc<dyn Fn() -> Box<dyn Collector> + Send + Sync>;

/// The form in which a mapper wants its rows.
#[derive(Clone)]
pub(super) enum Form {
    Batch,
    /// It takes a batch as well, since filters and de-duplication make those.
    Numbered,
    Collected(NewCollector),
}

/// The rows of one chunk, before they are mapped.
pub(super) enum ChunkRows {
    Batch(RecordBatch),
    Numbered(NumberedBatch),
    Collected(Box<dyn Collector>),
}

/// Turns the rows of a chunk into the `T` that a consumer accepts.
pub(crate) struct Mapper<T> {
    /// Columns to work out besides the chosen ones. A batch has them before the kept fields.
    pub(super) columns: Vec<Column>,
    pub(super) form: Form,
    map: Arc<dyn Fn(ChunkRows) -> Result<(T, usize)> + Send + Sync>,
}

impl<T> Mapper<T> {
    /// `map` also says how many bytes of memory its result holds.
    pub fn of_batches(
        map: impl Fn(RecordBatch) -> Result<(T, usize)> + Send + Sync + 'static,
    ) -> Self {
        let map = move |rows| match rows {
            ChunkRows::Batch(batch) => map(batch),
            _ => Err(wrong_form()),
        };
        Self {
            columns: Vec::new(),
            form: Form::Batch,
            map: Arc::new(map),
        }
    }

    /// As [`of_batches`](Self::of_batches), for Parquet.
    pub fn of_numbered(
        map: impl Fn(NumberedBatch) -> Result<(T, usize)> + Send + Sync + 'static,
    ) -> Self {
        let map = move |rows| match rows {
            ChunkRows::Batch(batch) => map(batch.into()),
            ChunkRows::Numbered(batch) => map(batch),
            ChunkRows::Collected(_) => Err(wrong_form()),
        };
        Self {
            columns: Vec::new(),
            form: Form::Numbered,
            map: Arc::new(map),
        }
    }

    /// Gives each chunk's rows to a `new` collector. `--where`, `--dedup`, the quotas and
    /// [`Beside`](super::Beside) work on batches, so they cannot go with it.
    pub fn collecting(new: impl Fn() -> T + Send + Sync + 'static) -> Self
    where
        T: Collector,
    {
        let map = |rows| {
            let ChunkRows::Collected(collector) = rows else {
                return Err(wrong_form());
            };
            let size = collector.size();
            let collector = (collector as Box<dyn Any>).downcast();
            Ok((*collector.map_err(|_| wrong_form())?, size))
        };
        Self {
            columns: Vec::new(),
            form: Form::Collected(Arc::new(move || Box::new(new()))),
            map: Arc::new(map),
        }
    }

    /// Asks for `columns` too, whatever `--columns` says.
    pub fn needing(mut self, columns: impl IntoIterator<Item = Column>) -> Self {
        self.columns.extend(columns);
        self
    }

    pub(super) fn map(&self, rows: ChunkRows) -> Result<(T, usize)> {
        (self.map)(rows)
    }
}

impl Mapper<RecordBatch> {
    /// Leaves each batch as it is.
    pub fn identity() -> Self {
        Self::of_batches(|batch| {
            let size = batch.get_array_memory_size();
            Ok((batch, size))
        })
    }
}

impl<T> Clone for Mapper<T> {
    fn clone(&self) -> Self {
        Self {
            columns: self.columns.clone(),
            form: self.form.clone(),
            map: Arc::clone(&self.map),
        }
    }
}

pub(super) fn wrong_form() -> Error {
    Error::internal("a mapper was given rows in a form that it did not ask for")
}
