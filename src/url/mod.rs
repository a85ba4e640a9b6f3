//! URLs by the WHATWG URL Standard: resolving, parts, domains, normal forms and SURT keys.
//!
//! A reference takes the first of three ways that can handle it. `splice` copies one that a
//! vector scan shows to need no repair; `special` repairs http(s) and its kin; `other` has the
//! remaining schemes.

mod authority;
#[cfg(any(test, fuzzing))]
pub(crate) mod checks;
mod domain;
mod escape;
mod host_like;
mod names;
mod normalize;
mod other;
mod params;
mod parse;
mod parts;
mod redact;
mod resolver;
mod scan;
#[cfg(target_arch = "x86_64")]
mod simd;
mod special;
mod splice;
mod surt;
#[cfg(test)]
mod tests;
mod trace;

pub use names::UrlError;
pub use parts::Url;

pub(crate) use domain::{Domain, Domains, suffix_list_version};
pub(crate) use host_like::starts_with_host;
pub(crate) use names::{HostType, RefKind, Scope, Warning, Warnings};
pub(crate) use normalize::{Normalizer, Step, is_unreserved};
pub(crate) use parts::Layout as UrlLayout;
pub(crate) use redact::{redact, replace_credentials};
pub(crate) use resolver::Resolver;
pub(crate) use surt::surt;
