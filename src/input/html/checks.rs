//! What must hold for any page. The property tests and the fuzz target share it.

use super::{collector::Collector, scan, tokens, wanted::Wanted};
use crate::{
    config::{InputOptions, LinkKind},
    input::html::PageHead,
    search::Portable,
};

/// Panics unless the scan, its portable twin and the library's tokenizer find the same in `page`.
/// Says whether the scan took the page.
pub(crate) fn scan_agrees_with_the_library(page: &str) -> bool {
    let wanted = |kinds: &[LinkKind], has_head: bool| {
        let mut wanted = Wanted::new(&InputOptions {
            links: kinds.into(),
            ..InputOptions::default()
        });
        wanted.hreflang = has_head;
        wanted.head = has_head.then(PageHead::default);
        wanted
    };
    let mut was_taken = true;
    for wanted in [
        wanted(&[], false),
        wanted(&[LinkKind::Default, LinkKind::Media], true),
        wanted(&[LinkKind::Redirects, LinkKind::Frames], false),
        wanted(&[LinkKind::All], true),
    ] {
        let new = || Collector::new(&wanted);
        let shown = |collector: Collector<'_>| format!("{:#?}", collector.finish());
        let scanned = scan::collect(page, new()).map(shown);
        let portably = scan::collect_by(Portable, page, new()).map(shown);
        assert_eq!(scanned, portably, "{page:?}");
        was_taken &= scanned.is_some();
        let expected = tokens::collect(page, new()).map(shown);
        // The library is shown `<noscript` under another name, even where that is only text.
        let is_changed = |it: &String| it.to_ascii_lowercase().contains(tokens::NOSCRIPT);
        if let Some(scanned) = scanned.filter(|_| !expected.as_ref().is_ok_and(is_changed)) {
            assert_eq!(Ok(scanned), expected, "{page:?}");
        }
    }
    was_taken
}
