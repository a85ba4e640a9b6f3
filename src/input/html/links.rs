//! The links of one page, as they were found.

use std::{borrow::Cow, ops::Range};

use super::limits::check_link_count;
use crate::input::{RecordSink, Row};

#[derive(Debug)]
pub(super) struct PageLink {
    /// Where its start tag is in the page.
    pub span: Range<usize>,
    pub tag: Cow<'static, str>,
    pub href: Range<usize>,
    pub rel: Range<usize>,
    pub hreflang: Range<usize>,
    pub anchor: Range<usize>,
}

impl PageLink {
    pub fn new(span: Range<usize>, tag: impl Into<Cow<'static, str>>, href: Range<usize>) -> Self {
        Self {
            span,
            tag: tag.into(),
            href,
            rel: 0..0,
            hreflang: 0..0,
            anchor: 0..0,
        }
    }
}

/// The links of one page, in the order of its source.
#[derive(Debug, Default)]
pub(crate) struct Links {
    /// What the ranges of `found` point into.
    strings: String,
    pub(super) found: Vec<PageLink>,
    pub(super) base: Option<Range<usize>>,
}

impl Links {
    /// With room for those of a usual page of `size` bytes.
    pub(super) fn for_page(size: usize) -> Self {
        let size = size.min(1 << 20);
        Self {
            strings: String::with_capacity(size / 4),
            found: Vec::with_capacity(size / 256),
            base: None,
        }
    }

    pub fn len(&self) -> usize {
        self.found.len()
    }

    /// The `href` of the first `<base>` that has one.
    pub fn base(&self) -> Option<&str> {
        self.filled(self.base.as_ref()?)
    }

    /// For each link, where its tag starts, and `page` with the link filled in.
    pub fn rows<'a>(&'a self, page: Row<'a>) -> impl Iterator<Item = (usize, Row<'a>)> {
        self.found.iter().map(move |link| {
            let mut row = page;
            self.fill(link, &mut row);
            (link.span.start, row)
        })
    }

    /// Gives `sink` the same rows.
    pub fn emit<'a>(&'a self, mut row: Row<'a>, sink: &mut dyn RecordSink) {
        for (at, link) in self.found.iter().enumerate() {
            self.fill(link, &mut row);
            match at {
                0 => sink.row(&row),
                _ => sink.row_of_same_page(&row),
            }
        }
    }

    #[inline]
    fn fill<'a>(&'a self, link: &'a PageLink, row: &mut Row<'a>) {
        row.href = Some(&self.strings[link.href.clone()]);
        row.tag = Some(&link.tag);
        row.hreflang = self.filled(&link.hreflang);
        row.rel = self.filled(&link.rel);
        row.anchor = self.filled(&link.anchor);
    }

    #[inline]
    fn filled(&self, range: &Range<usize>) -> Option<&str> {
        Some(&self.strings[range.clone()]).filter(|text| !text.is_empty())
    }

    pub(super) fn keep(&mut self, text: &str) -> Range<usize> {
        self.strings.push_str(text);
        self.strings.len() - text.len()..self.strings.len()
    }

    /// Keeps `text` with its white space collapsed.
    pub(super) fn keep_words(&mut self, text: &str) -> Range<usize> {
        let text = text.trim_ascii();
        if is_collapsed(text.as_bytes()) {
            return self.keep(text);
        }
        let start = self.strings.len();
        for word in text.split_whitespace() {
            if self.strings.len() > start {
                self.strings.push(' ');
            }
            self.strings.push_str(word);
        }
        start..self.strings.len()
    }

    pub(super) fn push(&mut self, link: PageLink) -> Result<(), String> {
        check_link_count(self.found.len() + 1)?;
        self.found.push(link);
        Ok(())
    }
}

/// Whether the only white space is single spaces, for sure. It has no branch for each byte.
#[inline]
fn is_collapsed(bytes: &[u8]) -> bool {
    let (mut is_doubtful, mut before) = (false, 0);
    for &byte in bytes {
        // White space beyond ASCII starts with one of these.
        is_doubtful |=
            matches!(byte, ..b' ' | 0xc2 | 0xe1..=0xe3) | (byte == b' ') & (before == b' ');
        before = byte;
    }
    !is_doubtful
}
