//! Resolve, normalize and judge the URLs in crawl data and web logs.
//!
//! For one link or URL at a time, use [`LinkProcessor`] and [`Rules`]. For whole inputs, build a
//! [`Pipeline`]: it gives Arrow batches, or does the command's whole job. [`read`], [`run`] and
//! [`units`] do the same for one job, from [`Options`] given by name.

// What only tables use is left in place.
#![cfg_attr(not(feature = "delta"), allow(dead_code, unused_imports))]

// Each module imports only from those above it.
use crawlsift_core::{error, robots, url};

mod address;
mod offload;
mod search;
mod size;
mod text;

mod numbering;
mod role;

mod config;

mod input;

mod columns;

mod filter;

mod storage;

mod output;

mod account;
mod spill;

mod graph;

mod dataset;
mod positions;

mod table;

mod engine;

mod audit;

mod report;

mod commands;

mod api;
mod cli;
#[cfg(feature = "python")]
mod python;

#[cfg(any(test, fuzzing))]
mod testing;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

#[cfg(feature = "peers")]
#[doc(hidden)]
pub mod stages;

#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz;

pub use account::{BadFile, Summary};
pub use api::{
    AuditOptions, BatchStream, CancellationToken, Pipeline, PipelineBuilder, audit, graph,
    load_rules, read, read_unit, resolve, run, units,
};
pub use cli::command_line;
pub use commands::{audit::AuditSummary, graph::GraphSummary};
pub use config::{
    Codec, DateOrder, KeepType, Level, LinkKind, MaxRejects, Only, Options, OutputFormat, RowsOf,
    Severity,
};
pub use crawlsift_core::robots::RobotsAt;
pub use crawlsift_core::{
    Decision, Dialect, Error, ErrorKind, Link, LinkProcessor, Reason, Result, Robots, Rules, Scope,
    Step, Url, UrlError, Verdict, Warning,
};
pub use engine::{BatchReader, Batches, Unit};
pub use report::FindingSummary;

/// The Arrow crate whose types [`Batches`] gives.
pub use arrow;
