//! Links and robots.txt for crawlers: the core of crawlsift, with no I/O, threads or runtime.
//!
//! A [`LinkProcessor`] turns the links of a page into URLs and their normal forms. [`Rules`] holds
//! the robots.txt files of many origins, and [`Robots`] one file.

// The hidden modules serve the `crawlsift` crate of the same version, and are no part of the API.
// Each module imports only from those above it.
#[doc(hidden)]
pub mod error;
mod prefetch;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod text;

#[doc(hidden)]
pub mod url;

#[doc(hidden)]
pub mod robots;

mod origin_cache;

#[doc(hidden)]
pub mod link;

#[doc(hidden)]
pub mod functions;

#[cfg(feature = "clap")]
mod value_enum;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[doc(inline)]
pub use self::{
    error::{Error, ErrorKind, Result},
    link::{Link, LinkProcessor},
    robots::{Decision, Dialect, Reason, Robots, Rules, Verdict},
    url::{Scope, Step, Url, UrlError, Warning},
};
