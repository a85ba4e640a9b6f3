//! What the HTML Standard makes of written text: character references, line ends and NULs.

use std::borrow::Cow;

use htmlize::{Context, unescape_in};
use memchr::{memchr2, memchr3};

/// What `raw` says.
#[inline]
pub(super) fn unescaped(raw: &str, context: Context) -> Cow<'_, str> {
    match memchr3(b'&', b'\r', 0, raw.as_bytes()) {
        None => raw.into(),
        Some(_) if memchr2(b'\r', 0, raw.as_bytes()).is_none() => unescape_in(raw, context),
        Some(_) => unescape(raw, context).into(),
    }
}

fn unescape(mut raw: &str, context: Context) -> String {
    let mut out = String::with_capacity(raw.len());
    while let Some(at) = memchr2(b'\r', 0, raw.as_bytes()) {
        out.push_str(&unescape_in(&raw[..at], context));
        match raw.as_bytes()[at..] {
            [b'\r', b'\n', ..] => {}
            [b'\r', ..] => out.push('\n'),
            _ if context == Context::Attribute => out.push(char::REPLACEMENT_CHARACTER),
            _ => {}
        }
        raw = &raw[at + 1..];
    }
    out + &unescape_in(raw, context)
}
