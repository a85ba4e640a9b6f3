//! The grammar: where a value ends, and what a string says.

use std::borrow::Cow;

use super::simd::next_special;

/// How deep arrays and objects may nest.
const MAX_DEPTH: u32 = 128;

/// What a value is, as far as reading it goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Null,
    PlainString,
    EscapedString,
    Other,
}

/// One valid JSON value, as written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Json<'a> {
    pub(super) text: &'a str,
    pub(super) kind: Kind,
}

impl<'a> Json<'a> {
    /// `None` unless `text` is exactly one value.
    pub fn parse(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        let start = skip_space(bytes, 0);
        let (end, kind) = skip_value(bytes, start, 0)?;
        (skip_space(bytes, end) == bytes.len()).then(|| Self {
            text: &text[start..end],
            kind,
        })
    }

    pub fn as_written(self) -> &'a str {
        self.text
    }

    pub fn is_null(self) -> bool {
        self.kind == Kind::Null
    }

    /// What a string says; `None` for any other value.
    #[inline]
    pub fn string(self) -> Option<Cow<'a, str>> {
        let inner = || &self.text[1..self.text.len() - 1];
        match self.kind {
            Kind::PlainString => Some(Cow::Borrowed(inner())),
            Kind::EscapedString => {
                let mut text = String::with_capacity(self.text.len());
                unescape(inner(), &mut text);
                Some(Cow::Owned(text))
            }
            Kind::Null | Kind::Other => None,
        }
    }

    /// The entries of an array; none for any other value.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(b'[')
    }

    /// The keys and values of an object; none for any other value.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || Some((children.next()?.string()?, children.next()?)))
    }

    /// The value of `key` in an object. Of equal keys, the last counts.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members()
            .filter(|(name, _)| name == key)
            .last()
            .map(|(_, value)| value)
    }

    /// The values between the punctuation, keys included.
    fn children(self, opener: u8) -> impl Iterator<Item = Self> {
        let bytes = self.text.as_bytes();
        let mut at = if bytes.first() == Some(&opener) {
            1
        } else {
            bytes.len()
        };
        std::iter::from_fn(move || {
            let start = skip_space(bytes, at);
            let (end, kind) = skip_value(bytes, start, 0)?;
            at = skip_space(bytes, end) + 1;
            Some(Self {
                text: &self.text[start..end],
                kind,
            })
        })
    }
}

/// Why `text` is not one JSON object, for the rejects.
#[cold]
pub(crate) fn why_invalid(text: &str) -> String {
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Err(error) => {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            format!("invalid JSON: {cause} at column {}", error.column())
        }
        Ok(_) if Json::parse(text).is_none() => {
            format!("JSON is nested more than {MAX_DEPTH} deep")
        }
        Ok(_) => "not a JSON object".into(),
    }
}

#[inline]
pub(super) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
        at += 1;
    }
    at
}

/// The end of the value that starts at `at`, inside `depth` arrays and objects.
#[inline(always)]
pub(super) fn skip_value(bytes: &[u8], at: usize, depth: u32) -> Option<(usize, Kind)> {
    let word = |word: &[u8], kind| {
        bytes[at..]
            .starts_with(word)
            .then_some((at + word.len(), kind))
    };
    match bytes.get(at)? {
        b'"' => skip_string(bytes, at + 1),
        b'-' | b'0'..=b'9' => Some((skip_number(bytes, at)?, Kind::Other)),
        b'n' => word(b"null", Kind::Null),
        b't' => word(b"true", Kind::Other),
        b'f' => word(b"false", Kind::Other),
        b'[' => Some((skip_container(bytes, at + 1, b']', depth + 1)?, Kind::Other)),
        b'{' => Some((skip_container(bytes, at + 1, b'}', depth + 1)?, Kind::Other)),
        _ => None,
    }
}

#[inline(always)]
fn skip_string(bytes: &[u8], at: usize) -> Option<(usize, Kind)> {
    let special = next_special(bytes, at);
    match bytes.get(special)? {
        b'"' => Some((special + 1, Kind::PlainString)),
        _ => Some((skip_escaped_string(bytes, special)?, Kind::EscapedString)),
    }
}

fn skip_escaped_string(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += match bytes.get(at..)? {
            [b'"', ..] => return Some(at + 1),
            [
                b'\\',
                b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                ..,
            ] => 2,
            [b'\\', b'u', rest @ ..] if hex_unit(rest).is_some() => 6,
            _ => return None,
        };
        at = next_special(bytes, at);
    }
}

#[inline(always)]
fn skip_number(bytes: &[u8], mut at: usize) -> Option<usize> {
    let digits = |at: usize| {
        let count = bytes
            .get(at..)?
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        (count > 0).then_some(at + count)
    };
    at += usize::from(bytes[at] == b'-');
    at = if bytes.get(at) == Some(&b'0') {
        at + 1
    } else {
        digits(at)?
    };
    if bytes.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if matches!(bytes.get(at), Some(b'e' | b'E')) {
        at = digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}

/// The key that starts at `at`: its end, its kind, and the start of its value.
#[inline(always)]
pub(super) fn skip_key(bytes: &[u8], at: usize) -> Option<(usize, Kind, usize)> {
    if bytes.get(at) != Some(&b'"') {
        return None;
    }
    let (end, kind) = skip_string(bytes, at + 1)?;
    let colon = skip_space(bytes, end);
    (bytes.get(colon) == Some(&b':')).then(|| (end, kind, skip_space(bytes, colon + 1)))
}

#[inline(never)]
fn skip_container(bytes: &[u8], at: usize, closer: u8, depth: u32) -> Option<usize> {
    if depth > MAX_DEPTH {
        return None;
    }
    let mut at = skip_space(bytes, at);
    if bytes.get(at) == Some(&closer) {
        return Some(at + 1);
    }
    loop {
        if closer == b'}' {
            at = skip_key(bytes, at)?.2;
        }
        at = skip_space(bytes, skip_value(bytes, at, depth)?.0);
        match *bytes.get(at)? {
            b',' => at = skip_space(bytes, at + 1),
            byte => return (byte == closer).then_some(at + 1),
        }
    }
}

fn hex_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.first_chunk::<4>()?;
    digits.iter().try_fold(0, |unit, &digit| {
        Some(unit << 4 | char::from(digit).to_digit(16)? as u16)
    })
}

/// Appends what the inside of a valid string says. Half a surrogate pair becomes U+FFFD, as it
/// does when a browser reads a link.
pub(super) fn unescape(mut rest: &str, out: &mut String) {
    while let Some(backslash) = memchr::memchr(b'\\', rest.as_bytes()) {
        out.push_str(&rest[..backslash]);
        let escape = &rest.as_bytes()[backslash..];
        let unit = |at: usize| hex_unit(escape.get(at..)?.strip_prefix(b"\\u")?);
        let (letter, length) = match (unit(0), escape.get(1)) {
            (Some(first), _) => match char::decode_utf16([first, unit(6).unwrap_or(0)]).next() {
                Some(Ok(letter)) => (letter, 6 * letter.len_utf16()),
                _ => (char::REPLACEMENT_CHARACTER, 6),
            },
            (_, Some(b'b')) => ('\u{8}', 2),
            (_, Some(b'f')) => ('\u{c}', 2),
            (_, Some(b'n')) => ('\n', 2),
            (_, Some(b'r')) => ('\r', 2),
            (_, Some(b't')) => ('\t', 2),
            (_, other) => (other.map_or('\\', |&byte| char::from(byte)), 2),
        };
        out.push(letter);
        rest = rest.get(backslash + length..).unwrap_or_default();
    }
    out.push_str(rest);
}
