//! Access logs. Each names a request in parts, which [`crate::input::request`] makes into a URL.

pub(crate) mod apache;
pub(crate) mod caddy;
mod common;
mod directives;
pub(crate) mod elb;
pub(crate) mod flat_json;
mod layout_decoder;
pub(crate) mod layouts;
mod marks;
mod pattern;
mod second_record;
mod usual;
pub(crate) mod w3c;
