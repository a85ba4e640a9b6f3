//! Resolving against ada-url. The input is a link, or a page and a link with a line feed between.

#![no_main]

use crawlsift::fuzz::by_ada;

/// For other schemes, docs/urls.md lists known differences from the standard.
const COMPARED: [&str; 5] = ["http:", "https:", "ftp:", "ws:", "wss:"];

crawlsift_fuzz::target!(|text: &str| {
    let (page, link) = match text.split_once('\n') {
        Some((page, link)) => (Some(page), link),
        None => (None, text),
    };
    let steps = text.bytes().map(u16::from).fold(0, u16::wrapping_add);
    let ours = crawlsift::fuzz::link(page, link, steps);
    if page.is_some_and(|page| !is_compared(&by_ada(None, page))) {
        return;
    }
    let theirs = by_ada(page, link);
    if ours != theirs && text.chars().any(is_disputed) {
        return;
    }
    if ours.is_none() && theirs.as_ref().is_some_and(|it| breaks_bidi_rule(&it[4])) {
        return;
    }
    if is_compared(&ours) || is_compared(&theirs) {
        assert_eq!(ours, theirs);
    }
});

/// The two have different versions of Unicode, so a new character is valid in a host for only one.
fn is_disputed(character: char) -> bool {
    let urls = [
        format!("http://{character}/"),
        format!("http://a{character}/"),
    ];
    let differs = |url: &String| crawlsift::Url::parse(url).is_ok() != by_ada(None, url).is_some();
    !character.is_ascii() && urls.iter().any(differs)
}

/// Once a host has a right-to-left label, UTS #46 holds all its labels to the bidi rule, by which none
/// may start with a digit. ada-url checks only the right-to-left ones.
fn breaks_bidi_rule(host: &str) -> bool {
    // A host that is all ASCII is not checked.
    let is_valid = |labels: &str| crawlsift::Url::parse(&format!("http://é.{labels}.a/")).is_ok();
    let is_right_to_left = |label: &str| !is_valid(&format!("0a.{label}"));
    host.split('.').all(is_valid) && host.split('.').any(is_right_to_left)
}

fn is_compared(parts: &Option<[String; 9]>) -> bool {
    parts.as_ref().is_some_and(|it| COMPARED.contains(&&*it[1]))
}
