//! `--redact-credentials`: a row with no user name or password left in it.

use std::borrow::Cow;

use crate::{
    columns::Facts,
    input::{Row, Value},
    url::{RefKind, Url, redact, replace_credentials},
};

/// Calls `take` with `facts` as they would be had no URL held credentials. The warning stays.
pub(crate) fn without_credentials(
    facts: &Facts<'_>,
    take: &mut dyn FnMut(&Facts<'_>) -> usize,
) -> usize {
    let mut row: Row<'_> = *facts.row;
    let texts = { *facts.row }.texts_mut().map(|text| text.map(redact));
    for (field, text) in row.texts_mut().into_iter().zip(&texts) {
        *field = text.as_deref();
    }
    let page_url = facts.page_url.map(redact);
    // A link such as `ann_b:secret@example.com` is resolved as a path, and its secret ends up there.
    let in_path = facts.kind == Some(RefKind::PathRelative) && row.href != facts.row.href;
    let kept_texts: Vec<_> = row.kept.iter().map(|value| redacted_text(*value)).collect();
    let kept: Vec<_> = (row.kept.iter().zip(&kept_texts))
        .map(|(value, text)| text.as_deref().map_or(*value, Value::Text))
        .collect();
    let url = facts.url.and_then(|url| redacted_url(url, in_path));
    let base = facts.base.and_then(|base| redacted_url(base, false));
    let page = facts.page.and_then(|page| redacted_url(page, false));
    let normalized = facts.normalized.map(|key| match (facts.url, &url) {
        // The key lacks the `@` that shows the password, so it is made from the clean URL.
        (Some(before), Some(after)) if split_a_password(before, after) => {
            after.as_str().split('#').next().unwrap_or_default().into()
        }
        _ => redacted_url_text(key, in_path),
    });
    row.kept = &kept;
    take(&Facts {
        row: &row,
        page_url: page_url.as_deref(),
        normalized: normalized.as_deref(),
        url: url.as_deref(),
        base: base.as_deref(),
        page: page.as_deref(),
        ..*facts
    })
}

/// Whether the parser took part of a password in `before` for the host or the fragment.
fn split_a_password(before: &Url, after: &Url) -> bool {
    let hashes = |url: &Url| url.as_str().matches('#').count();
    before.host() != after.host() || hashes(before) != hashes(after)
}

fn redacted_text(value: Value<'_>) -> Option<Cow<'_, str>> {
    match value {
        Value::Text(text) | Value::Json(text) => Some(redact(text)),
        _ => None,
    }
}

/// `url` stays valid: if its scheme was really a user name, as in `ann:secret@example.com`, it gets
/// the scheme `redacted`.
fn redacted_url_text(url: &str, in_path: bool) -> Cow<'_, str> {
    let redacted = match in_path {
        true => replace_credentials(url, ""),
        false => redact(url),
    };
    let scheme = url.split_inclusive(':').next().unwrap_or_default();
    match redacted.starts_with(scheme) {
        true => redacted,
        false => format!("redacted:{redacted}").into(),
    }
}

fn redacted_url(url: &Url, in_path: bool) -> Option<Cow<'_, Url>> {
    match redacted_url_text(url.as_str(), in_path) {
        Cow::Borrowed(_) => Some(Cow::Borrowed(url)),
        Cow::Owned(text) => Url::parse(&text).ok().map(Cow::Owned),
    }
}
