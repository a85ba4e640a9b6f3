//! From inputs to outputs: workers, order, the memory budget and the account of a run.
//!
//! An [`Engine`] starts a [`Flow`] of [`Piece`]s. A [`Ledger`] accounts for each and gives its
//! rows. [`run`] and [`Batches`] are the two loops round that.

mod batches;
mod chores;
mod control;
mod dataset;
pub(crate) mod dedup;
pub(crate) mod diff;
mod engine;
mod filter;
mod flow;
mod ledger;
mod linked;
mod max_rejects;
mod observer;
mod origins;
mod overwrite;
mod pool;
mod prepare;
mod redaction;
mod rows;
pub(crate) mod rules;
mod run;
mod schedule;
mod settings;
mod summary;
mod tally;
mod unit;
mod worker;

pub use batches::Batches;
pub(crate) use control::Control;
pub(crate) use engine::Engine;
pub(crate) use flow::Flow;
pub(crate) use ledger::Ledger;
pub(crate) use max_rejects::MaxRejects;
pub(crate) use observer::{InOrder, Observer};
pub(crate) use origins::Origins;
#[cfg(feature = "python")]
pub(crate) use overwrite::check_nothing_is_overwritten;
pub(crate) use prepare::{Prepare, as_batches};
pub(crate) use run::run;
pub(crate) use schedule::Task;
pub(crate) use settings::{NormalizeOptions, ResourceOptions, RobotsOptions, Settings};
pub use summary::Summary;
pub(crate) use tally::Tally;
pub use unit::Unit;
pub(crate) use worker::Piece;
