//! robots.txt: parsing, matching and the rules of many origins. Pure: no I/O.
//!
//! `parse` cuts a file into directives, `agent` picks the groups of one crawler, `spelling`
//! brings rules and URLs to a dialect's form, and `matcher` compiles the result into a `trie`.
//! A `Store` holds the files of many origins; a `Policy` compiles them on demand for all
//! workers, each of which asks through its own `Judge`.

mod access;
mod agent;
mod backlog;
#[cfg(any(test, fuzzing))]
pub mod checks;
mod compiled;
mod crawlers;
mod dialect;
mod groups;
mod judge;
mod judgement;
pub mod lint;
mod matcher;
mod parse;
mod policy;
mod rules;
mod signals;
mod single;
pub mod snapshot;
mod spelling;
mod store;
#[cfg(test)]
mod tests;
mod trie;
mod unlisted;
mod usage;
mod verdict;
mod warnings;

pub use access::{Access, AgentAccess, access_of_all};
pub use agent::AgentChoice;
pub use backlog::Backlog;
pub use crawlers::{
    BotKind, Crawler, Crawlers, HeaderCache, Identity, Visitor, bot_kind, find_crawler,
};
pub use dialect::Dialect;
pub use judge::{Judge, OriginRules, Request};
pub use judgement::Judgement;
pub use parse::MAX_BODY;
pub use policy::Policy;
pub use rules::{Decision, Rules};
pub use single::{CompiledRobots, Robots};
pub use snapshot::SnapshotRecord;
pub use store::{MAX_REDIRECTS, RobotsAt, Store, StoreBuilder};
pub use usage::HOST_OF_BARE_PATHS;
pub use verdict::{Reason, Verdict};
