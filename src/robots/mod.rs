//! robots.txt: parsing, matching and the rules of many origins. Pure: no I/O.
//!
//! `parse` cuts a file into directives, `agent` picks the groups of one crawler, `spelling`
//! brings rules and URLs to a dialect's form, and `matcher` compiles the result into a `trie`.
//! A `Store` holds the files of many origins; a `Policy` compiles them on demand for all
//! workers, each of which asks through its own `Judge`.

mod agent;
#[cfg(any(test, fuzzing))]
pub(crate) mod checks;
mod crawlers;
mod dialect;
mod judge;
pub(crate) mod lint;
mod matcher;
mod parse;
mod policy;
mod single;
pub(crate) mod snapshot;
mod spelling;
mod store;
#[cfg(test)]
mod tests;
mod trie;
mod verdict;

pub(crate) use crawlers::{Crawler, find_crawler};
pub use dialect::Dialect;
pub(crate) use judge::{Judge, Judgement, OriginRules};
pub(crate) use parse::MAX_BODY;
pub(crate) use policy::Policy;
pub use single::Robots;
pub(crate) use snapshot::SnapshotRecord;
pub(crate) use store::{MAX_REDIRECTS, Store, StoreBuilder};
pub(crate) use verdict::{Reason, Verdict};
