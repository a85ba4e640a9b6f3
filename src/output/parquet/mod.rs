//! Parquet, encoded by the workers.
//!
//! The parquet crate lays out the file, the page headers and the footer. The values are encoded
//! here, in two steps that any thread can take: those of a batch are numbered, and each column of
//! a full row group is then made into pages.

mod bounds;
mod chunk;
mod column_order;
mod group;
mod joined;
mod keys;
mod leaf;
mod numbers;
mod packed;
mod page;
mod pages;
mod runs;
mod statistics;
#[cfg(test)]
mod tests;
mod texts;
mod writer;

pub(crate) use pages::Pages;
pub(crate) use statistics::{Bound, ColumnStatistics};
pub(crate) use writer::ParquetWriter;
