//! `file:` and the schemes that the URL Standard does not know.

use ::url::{ParseError, Position};
use encoding_rs::Encoding;

use super::authority::{Authority, host_type};
use super::escape::{CONTROLS, push_tail, split_tail};
use super::names::{HostType, RefKind, UrlError, Warning, Warnings};
use super::parts::{Layout, Scheme, Url};
use super::special::dots;

/// Appends a path without segments, as in `mailto:` or `javascript:`, to a scheme.
pub(super) fn push_opaque(rest: &str, out: &mut Url) {
    let start = out.end();
    out.layout = Layout {
        host_start: start,
        host_end: start,
        path_start: start,
        ..out.layout
    };
    let (path, tail) = split_tail(rest);
    CONTROLS.push(path, &mut out.text);
    // Were the tail removed, a last space would be trimmed away.
    if path.ends_with(' ') {
        out.text.pop();
        out.text.push_str("%20");
    }
    push_tail(tail, None, out);
}

/// Has the `url` crate resolve the reference up to the end of its path.
pub(super) fn join(
    reference: &str,
    base: Option<&Url>,
    encoding: Option<&'static Encoding>,
    out: &mut Url,
) -> Result<(), UrlError> {
    // The crate takes a leading `\` for `/` in any scheme, unless a segment stands before it.
    let is_unknown = base.is_some_and(|base| base.layout.scheme == Scheme::Other);
    let segment = match reference.as_bytes() {
        [b'\\', ..] if is_unknown => "./",
        [b'/', b'\\', ..] if is_unknown => "/.",
        _ => "",
    };
    let base = base
        .map(|base| ::url::Url::parse(base.as_str()))
        .transpose()
        .map_err(error)?;
    let (head, tail) = split_tail(reference);
    // With the tail's first character, spaces at the end of the path are not trimmed.
    let head = &reference[..head.len() + tail.len().min(1)];
    let url = ::url::Url::options()
        .base_url(base.as_ref())
        .parse(&[segment, head].concat())
        .map_err(error)?;

    out.start_with_scheme(url.scheme(), Scheme::of(url.scheme()));
    out.text
        .push_str(&url[Position::AfterScheme..Position::AfterPath][1..]);
    let path_start = out.text.len() - url.path().len();
    if url.path().contains('^') {
        out.text
            .replace_range(path_start.., &url.path().replace('^', "%5E"));
    }
    let host_start = url[..Position::BeforeHost].len() as u32;
    out.layout = Layout {
        host_start,
        host_end: host_start + url.host_str().map_or(0, str::len) as u32,
        path_start: path_start as u32,
        port: url.port(),
        host_type: url
            .host()
            .map(|host| match (host_type(&host), out.layout.scheme) {
                (HostType::Domain, Scheme::Other) => HostType::Opaque,
                (host_type, _) => host_type,
            }),
        ..out.layout
    };
    push_tail(tail, encoding, out);
    Ok(())
}

/// Notes what the `url` crate repairs in silence. `rest` is the reference after its scheme.
pub(super) fn warn(rest: &str, scheme: Scheme, base: Option<&Url>, warnings: &mut Warnings) {
    let is_file = scheme == Scheme::File;
    let head = split_tail(rest).0;
    warnings.insert_if(Warning::Backslash, is_file && head.contains('\\'));
    let mut segments = head.split(|c| c == '/' || (is_file && c == '\\'));
    let mut depth = 0;
    match RefKind::of_relative(head, is_file) {
        RefKind::ProtocolRelative => {
            let authority = Authority::split(segments.nth(2).unwrap_or_default());
            warnings.insert_if(Warning::ExplicitPort, !authority.port.is_empty());
        }
        RefKind::RootRelative => drop(segments.next()),
        _ => {
            depth = base
                .and_then(Url::directory)
                .map_or(0, |path| path.matches('/').count() - 1)
        }
    }
    for segment in segments {
        match (dots(segment), depth) {
            (1, _) => {}
            (2, 0) => warnings.insert(Warning::AboveRoot),
            (2, _) => depth -= 1,
            _ => depth += 1,
        }
    }
}

fn error(error: ParseError) -> UrlError {
    match error {
        ParseError::EmptyHost
        | ParseError::IdnaError
        | ParseError::InvalidIpv4Address
        | ParseError::InvalidIpv6Address
        | ParseError::InvalidDomainCharacter => UrlError::InvalidHost,
        ParseError::InvalidPort => UrlError::InvalidPort,
        _ => UrlError::InvalidUrl,
    }
}
