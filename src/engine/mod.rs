//! The driver of every job: it lists and guards the inputs, runs the workers, keeps the account,
//! and commits. A command supplies a [`Consumer`] for the rows.

mod batches;
mod beside;
mod chunk_output;
mod chunk_step;
mod consumer;
mod control;
mod dedup;
mod domain_list;
mod first_rows;
mod guard;
mod host_counts;
mod input_list;
mod job;
mod json_log;
mod key_set;
mod ledger;
mod list_file;
mod listing;
mod mapper;
mod notices;
mod ordered_outputs;
mod ordered_tasks;
mod pool;
mod redaction;
mod rejects_file;
mod rows;
mod rule_watch;
pub(crate) mod rules;
mod running;
mod schedule;
mod setup;
mod single_thread;
pub(crate) mod site;
mod task;
pub(crate) mod unit;
pub(crate) mod visitors;
mod worker;

pub use batches::{BatchReader, Batches};
pub(crate) use beside::Beside;
pub(crate) use chunk_output::InputRef;
pub(crate) use consumer::Consumer;
pub(crate) use control::{Control, Event};
#[cfg(fuzzing)]
pub(crate) use domain_list::DomainLists;
pub(crate) use guard::Guard;
pub(crate) use job::Job;
pub(crate) use json_log::{ToldWarnings, log_error, with_json_log};
pub(crate) use ledger::Ledger;
pub(crate) use mapper::{CollectedRow, Collector, Mapper};
pub(crate) use ordered_tasks::map_in_order;
pub(crate) use redaction::without_credentials;
pub(crate) use setup::Engine;
pub(crate) use task::{Finished, Task};
pub use unit::Unit;
