//! Giving equal values one number, as Parquet's dictionaries need.

mod dictionary;
mod numberer;
mod runs;
mod values;

pub(crate) use dictionary::{Dictionary, at_least_distinct, hash};
pub(crate) use numberer::{NULL, NumberedText, Numberer};
pub(crate) use runs::Runs;
pub(crate) use values::Values;
