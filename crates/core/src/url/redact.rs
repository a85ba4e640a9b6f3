//! Removes user names and passwords from text that may hold URLs, valid or not.

use std::{borrow::Cow, net::Ipv4Addr, ops::Range};

use super::authority::Authority;
use super::escape::leading_escape;
use super::parts::Scheme;

/// How far a password is followed past a character that should have been escaped.
const LONGEST_BROKEN_PASSWORD: usize = 256;

/// Schemes whose `user@host` is an address and no secret, though a password may follow the user.
const ADDRESS_SCHEMES: [&str; 16] = [
    "mailto", "sip", "sips", "xmpp", "h323", "im", "pres", "acct", "callto", "facetime", "skype",
    "news", "cid", "mid", "sms", "tel",
];
/// Schemes whose text may have `:` and `@` with other meanings.
const TEXT_SCHEMES: [&str; 4] = ["data", "javascript", "tag", "urn"];

/// Where in a text something secret is, in order and with no overlap.
type Places = Vec<Range<usize>>;

/// `text` without the `user:password@` of any URL in it. In doubt, it removes too much.
pub fn redact(text: &str) -> Cow<'_, str> {
    replace_all(text, "", false)
}

/// As [`redact`], with `mark` where each `user:password@` was. It also finds one that starts a
/// segment of a path, which is where a link that lacks its scheme ends up once it is resolved.
pub fn replace_credentials<'a>(text: &'a str, mark: &str) -> Cow<'a, str> {
    replace_all(text, mark, true)
}

fn replace_all<'a>(text: &'a str, mark: &str, in_paths: bool) -> Cow<'a, str> {
    let bare = |text: &str| bare_credentials_in(text, in_paths);
    let mut text = Cow::Borrowed(text);
    // What is left on both sides of a removal can join up as new credentials, so look once more.
    for _ in 0..2 {
        for find in [&credentials_in as &dyn Fn(&str) -> Places, &bare] {
            text = replace(find(&text), text, mark);
            text = replace(escaped_in(&text, find), text, mark);
        }
        if let Cow::Borrowed(_) = text {
            break;
        }
    }
    text
}

fn replace<'a>(places: Places, text: Cow<'a, str>, mark: &str) -> Cow<'a, str> {
    if places.is_empty() {
        return text;
    }
    let (mut replaced, mut copied) = (String::new(), 0);
    for place in places {
        replaced.extend([&text[copied..place.start], mark]);
        copied = place.end;
    }
    (replaced + &text[copied..]).into()
}

/// What `find` would find if the escapes in `text`, as in a parameter or in JSON, were decoded.
fn escaped_in(text: &str, find: &dyn Fn(&str) -> Places) -> Places {
    let mut places = Vec::new();
    let has_escape = memchr::memchr2(b'%', b'\\', text.as_bytes()).is_some();
    // Every escape of `@` ends in its code.
    if !has_escape || !(text.contains('@') || text.contains("40")) {
        return places;
    }
    let mut offset = 0;
    // An escaped URL ends with its parameter, so the next one's e-mail address is not its user.
    for piece in text.split(|c| c <= ' ' || matches!(c, '&' | '"')) {
        let (decoded, offsets) = unescaped(piece);
        let found = find(&decoded).into_iter();
        places.extend(found.map(|at| offset + offsets[at.start]..offset + offsets[at.end]));
        offset += piece.len() + 1;
    }
    places
}

/// `text` with its escapes of ASCII read, and where each byte of that, and its end, is in `text`.
fn unescaped(text: &str) -> (String, Vec<usize>) {
    let (mut decoded, mut offsets, mut at) = (String::new(), Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let (read, length) = ascii_escape(&text.as_bytes()[at..])
            .map_or((first, first.len_utf8()), |(byte, length)| {
                (byte.into(), length)
            });
        decoded.push(read);
        offsets.resize(decoded.len(), at);
        at += length;
    }
    offsets.push(at);
    (decoded, offsets)
}

/// The character that a leading `%hh`, `%25hh` or `\u00hh` stands for, and the escape's length.
fn ascii_escape(bytes: &[u8]) -> Option<(u8, usize)> {
    [&b"%25"[..], b"%", b"\\u00"].iter().find_map(|prefix| {
        let &[high, low] = bytes.strip_prefix(*prefix)?.first_chunk()?;
        let byte = leading_escape(&[b'%', high, low]).filter(u8::is_ascii)?;
        Some((byte, prefix.len() + 2))
    })
}

/// Each `user:password@` that starts the authority of a URL.
fn credentials_in(text: &str) -> Places {
    let mut places = Vec::new();
    let Some(last_at) = memchr::memrchr(b'@', text.as_bytes()) else {
        return places;
    };
    let first = leading_space(text);
    // `word` starts the run of scheme characters that ends at `at`.
    let (mut word, mut at) = (first, first);
    // Authorities that start before this have been searched as part of an earlier one.
    let mut searched = 0;
    while at < last_at {
        let Some((start, is_special)) = authority_start(text, word, at) else {
            let byte = text.as_bytes()[at];
            at += 1;
            if !(byte.is_ascii_alphanumeric() || b"+-.".contains(&byte) || is_ignored(byte)) {
                word = at;
            }
            continue;
        };
        at = start;
        if start >= searched {
            let (credentials, authority) = measure(&text[start..], is_special, word == first);
            searched = start + authority;
            if credentials > 0 {
                at = start + credentials;
                places.push(start..at);
            }
        }
        word = at;
    }
    places
}

/// A URL parser skips these wherever they stand.
fn is_ignored(byte: u8) -> bool {
    matches!(byte, b'\t' | b'\n' | b'\r')
}

/// Where the authority starts, if the `:` or the slashes that lead to one are at `at`, and
/// whether its scheme reads `\` as `/`.
fn authority_start(text: &str, word: usize, at: usize) -> Option<(usize, bool)> {
    let bytes = text.as_bytes();
    let is_slash = |byte: u8| byte == b'/' || byte == b'\\';
    let (from, slashes_needed, is_special) = if bytes[at] == b':' {
        let name = &text[word..at];
        let is_special = Scheme::of(&name.replace(['\t', '\n', '\r'], "")).is_network();
        // In a table, the tab before a scheme ends the previous cell. A URL parser would join the
        // two into another scheme, so a `\` may still be part of the credentials.
        let last_cell = name.rsplit(['\t', '\n', '\r']).next()?;
        let needs_no_slash = is_special || Scheme::of(last_cell).is_network();
        (at + 1, if needs_no_slash { 0 } else { 2 }, is_special)
    } else if is_slash(bytes[at]) && starts_reference(&bytes[..at]) {
        // The page's scheme is not known, and may be one in which `\` ends nothing.
        (at, 2, false)
    } else {
        return None;
    };
    let run = bytes[from..]
        .iter()
        .take_while(|&&byte| is_slash(byte) || is_ignored(byte));
    let slashes = run.clone().filter(|&&byte| is_slash(byte)).count();
    (slashes >= slashes_needed).then(|| (from + run.count(), is_special))
}

/// Two slashes in the middle of a path lead to no host.
fn starts_reference(before: &[u8]) -> bool {
    before
        .last()
        .is_none_or(|byte| *byte <= b' ' || b"\"'=(<,;|[".contains(byte))
}

/// The lengths of the credentials with their `@`, and of the authority, that `text` starts with.
///
/// A URL that stands alone may have spaces and quotes in its credentials; within other text they
/// end it.
fn measure(text: &str, is_special: bool, stands_alone: bool) -> (usize, usize) {
    let ends = |byte: u8| {
        b"/?#".contains(&byte)
            || (is_special && byte == b'\\')
            || (!stands_alone && (byte <= b' ' || b"\"<>".contains(&byte)))
    };
    let length = text.bytes().position(ends).unwrap_or(text.len());
    let authority = &text[..length];
    let mut credentials = authority.rfind('@').map_or(0, |at| at + 1);
    if is_cut_short(authority, &text[length..]) {
        let mut rest = text[length..].bytes().take(LONGEST_BROKEN_PASSWORD);
        if let Some(at) = rest.position(|byte| byte == b'@') {
            let host = length + at + 1;
            let end = text[host..]
                .bytes()
                .position(ends)
                .map_or(text.len(), |end| host + end);
            credentials = text[..end].rfind('@').map_or(host, |at| at + 1);
        }
    }
    (credentials, length.max(credentials))
}

/// Whether `authority` seems to end at an unescaped `/`, `?` or `#` in its password.
fn is_cut_short(authority: &str, rest: &str) -> bool {
    let Authority {
        credentials,
        host,
        port,
    } = Authority::split(authority);
    // In `user:pa/ss@host` the password seems to be a port.
    let has_bad_port = !port.bytes().all(|byte| byte.is_ascii_digit());
    // In `user:p@ss/word@example.com` it seems to hold the host.
    let near = &rest[..rest.floor_char_boundary(LONGEST_BROKEN_PASSWORD)];
    let has_bad_host = credentials.contains(':')
        && !is_host(host, true)
        && near
            .split_once('@')
            .is_some_and(|(before, after)| !before.contains('=') && is_host(after, true));
    // `user:12#34@host` is a valid URL, which is serialised with a `/` before the `#`. Real URLs
    // have a longer path or an `=` before such an `@`.
    let may_be_user = !host.contains('.') || !credentials.is_empty();
    let rest = rest
        .strip_prefix('/')
        .filter(|_| may_be_user)
        .unwrap_or(rest);
    let mut marks = rest.bytes().take(LONGEST_BROKEN_PASSWORD);
    let runs_on = authority
        .rsplit(']')
        .next()
        .is_some_and(|end| end.contains(':'))
        && rest.starts_with(['?', '#'])
        && marks.find(|byte| *byte <= b' ' || b"@/=\"".contains(byte)) == Some(b'@');
    has_bad_port || has_bad_host || runs_on
}

fn leading_space(text: &str) -> usize {
    text.len() - text.trim_start_matches(|c| c <= ' ').len()
}

/// Each `user:password@` before a host with no `//` in front: `ann:secret@example.com/a`, which
/// lacks its scheme, or `sip:ann:secret@example.com`.
fn bare_credentials_in(text: &str, in_paths: bool) -> Places {
    let (bytes, mut places) = (text.as_bytes(), Vec::new());
    let last_at = memchr::memrchr(b'@', bytes).unwrap_or(0);
    let ends_user = |byte: &u8| *byte <= b' ' || b":/\\?#&\"'=(<>,;|[".contains(byte);
    let first = leading_space(text);
    // Where a user name may start, and whether all that follows belongs to the same URL.
    let (mut start, mut stands_alone, mut may_start) = (first, true, true);
    while start < last_at {
        let Some(length) = bytes[start..].iter().position(ends_user) else {
            break;
        };
        let (user, end) = (&text[start..start + length], start + length);
        let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(user));
        let has_colon = may_start && bytes[end] == b':';
        if has_colon && is_among(&ADDRESS_SCHEMES) {
            start = end + 1;
            continue;
        }
        let is_scheme = Scheme::of(user).is_network() || is_among(&TEXT_SCHEMES);
        if has_colon
            && !is_scheme
            && let Some(length) = password_length(&text[end + 1..], stands_alone)
        {
            places.push(start..end + 1 + length);
            (start, may_start) = (end + 1 + length, false);
        } else {
            may_start = starts_reference(&bytes[..=end]) || in_paths && bytes[end] == b'/';
            start = end + 1;
        }
        // A quoted string or a cell of a table is as whole as the text itself.
        stands_alone = matches!(bytes[start - 1], b'"' | b'\t');
    }
    places
}

/// The length of the `password@` that `text` starts with, if a host follows that.
fn password_length(text: &str, stands_alone: bool) -> Option<usize> {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_BROKEN_PASSWORD)];
    let after_digits = bytes.iter().find(|byte| !byte.is_ascii_digit())?;
    // These follow a port or a scheme, as in `localhost:80/a@b` and `blob:https://a/b@c`.
    if b"/\\".contains(after_digits) || bytes[0].is_ascii_digit() && b"?;".contains(after_digits) {
        return None;
    }
    let (mut length, mut in_query) = (None, false);
    for (at, &byte) in bytes.iter().enumerate() {
        let is_delimiter = b"/?#".contains(&byte) && (length.is_some() || !stands_alone);
        if byte <= b' '
            || b"\"<>".contains(&byte)
            || is_delimiter
            || !stands_alone && b"&,;|'".contains(&byte)
            || in_query && byte == b'='
            || bytes[at..].starts_with(b"://")
        {
            break;
        }
        in_query |= byte == b'?';
        if byte == b'@' && is_host(&text[at + 1..], bytes[..at].contains(&b'/')) {
            length = Some(at + 1);
        }
    }
    length
}

/// Whether `text` starts with a host, and not with a version as in `npm:react@18.2.0`.
fn is_host(text: &str, needs_dot: bool) -> bool {
    let text = &text[..text.floor_char_boundary(LONGEST_BROKEN_PASSWORD)];
    let end = text.find(|c: char| !c.is_alphanumeric() && !"-._".contains(c));
    let name = text[..end.unwrap_or(text.len())].trim_end_matches('.');
    let last_label = name.rsplit('.').next().unwrap_or(name);
    text.starts_with('[')
        || name.parse::<Ipv4Addr>().is_ok()
        || last_label.starts_with(char::is_alphabetic) && (name.contains('.') || !needs_dot)
}
