//! Text for people: near misses, and what a terminal or a spreadsheet must not obey.

use std::borrow::Cow;

pub(crate) use crawlsift_core::text::{
    BYTE_ORDER_MARK, counted, rough_hash, same_bytes, thousands, without_byte_order_mark,
};

/// The known name that `given` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    given: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let scored = known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(given, name), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score > 0.75).then_some(name)
}

/// Escapes what could steer a terminal: control characters and changes of writing direction.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if steers(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// Whether a spreadsheet would run `text`, were it a cell of a CSV file.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_ascii_start().starts_with(['=', '+', '-', '@'])
}

/// Escapes DEL and the C1 controls, which JSON allows in strings but a terminal obeys.
pub(crate) fn printable_json(json: String) -> String {
    let steers = |c: char| ('\u{7f}'..='\u{9f}').contains(&c);
    if !json.contains(steers) {
        return json;
    }
    let escape = |c: char| match steers(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    json.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording() {
        assert_eq!(counted(1, "row"), "1 row");
        assert_eq!(counted(1_234_567, "row"), "1,234,567 rows");
        assert_eq!(nearest("hots", ["path", "host"]), Some("host"));
        assert_eq!(nearest("zzz", ["path", "host"]), None);
        assert_eq!(printable("é\u{1b}[2J\n\u{202e}"), "é\\u{1b}[2J\\n\\u{202e}");
    }
}
