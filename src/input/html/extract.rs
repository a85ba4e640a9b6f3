//! From a page to what is wanted of it.

use super::{
    collector::Collector, head::PageHead, links::Links, scan, select::Selector, tokens,
    wanted::Wanted,
};

/// What is `wanted` of `page`. With `only`, the links are those in and under what it matches.
pub(crate) fn extract(
    page: &str,
    wanted: &Wanted,
    only: Option<&Selector>,
) -> Result<(Links, Option<PageHead>), String> {
    let collector = Collector::new(wanted).with_room_for(page.len());
    let (mut links, head) = match scan::collect(page, collector) {
        Some(collector) => collector.finish(),
        None => tokens::collect(page, Collector::new(wanted))?.finish(),
    };
    if let Some(selector) = only {
        let tags = links.found.iter().map(|link| link.span.clone());
        let mut are_selected = selector.selects(page, tags)?.into_iter();
        links.found.retain(|_| are_selected.next() == Some(true));
    }
    Ok((links, head))
}
