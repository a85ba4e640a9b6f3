//! The output columns: what each is, and how rows become an Arrow batch.

mod batch;
mod builder;
mod cc_index;
mod facts;
mod kept;
mod numbers_and_lists;
mod pieces;
mod selection;
mod table;
mod text;
mod url_spans;

pub(crate) use batch::{BatchBuilder, NumberedBatch};
pub(crate) use builder::Built;
pub(crate) use facts::Facts;
pub(crate) use pieces::{Piece, Pieces};
#[cfg(feature = "python")]
pub(crate) use selection::free_name;
pub(crate) use selection::{BLOOM_FILTER, REPETITIVE, Selection};
pub(crate) use table::Column;

/// Changes when a column's name, type or meaning does. New columns do not change it.
pub(crate) const SCHEMA_VERSION: &str = "1";
