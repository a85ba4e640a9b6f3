//! The URLs of a batch and the offsets of their parts. The columns of those parts are cut from
//! them when the batch ends.
//!
//! One tight loop for each column is faster than adding to all of them row by row.

use std::ops::Range;

use super::{Facts, text::Text};
use crate::{
    numbering::NULL,
    robots::{BotKind, Verdict},
    url::{RefKind, Scope, Url, UrlError, UrlLayout},
};

/// An enum whose names fill a column has fewer values than this.
pub(super) const MOST_NAMES: usize = 64;

/// One row.
pub(super) struct RowSpans {
    /// Where the URL starts among the URLs.
    start: u32,
    /// 0 if there is no URL.
    length: u32,
    layout: UrlLayout,
    /// Within the host.
    domain: Range<u32>,
    pub kind: Option<RefKind>,
    pub scope: Option<Scope>,
    pub verdict: Option<Verdict>,
    pub error: Option<UrlError>,
    pub bot_kind: Option<BotKind>,
}

/// Each gives where that part lies in the URL.
impl RowSpans {
    #[inline(always)]
    pub fn scheme(&self) -> Option<Range<u32>> {
        (self.length > 0).then(|| self.layout.scheme_range())
    }

    #[inline(always)]
    pub fn host(&self) -> Option<Range<u32>> {
        self.layout.host_range()
    }

    #[inline(always)]
    pub fn domain(&self) -> Option<Range<u32>> {
        // The domain was found before any redaction of the URL, so it is checked against the host.
        let fits = |host: &Range<u32>| self.domain.end <= host.end - host.start;
        let host = self
            .host()
            .filter(fits)
            .filter(|_| !self.domain.is_empty())?;
        Some(host.start + self.domain.start..host.start + self.domain.end)
    }

    #[inline(always)]
    pub fn path(&self) -> Option<Range<u32>> {
        (self.length > 0).then(|| self.layout.path_range())
    }

    #[inline(always)]
    pub fn query(&self) -> Option<Range<u32>> {
        self.layout.query_range()
    }

    #[inline(always)]
    pub fn fragment(&self) -> Option<Range<u32>> {
        self.layout.fragment_range(self.length)
    }
}

#[derive(Default)]
pub(super) struct UrlSpans {
    urls: Text,
    rows: Vec<RowSpans>,
}

impl UrlSpans {
    #[inline(always)]
    pub fn push(&mut self, facts: &Facts<'_>) -> usize {
        let url = facts.url.map(Url::as_str);
        self.rows.push(RowSpans {
            start: self.urls.bytes().len() as u32,
            length: url.map_or(0, str::len) as u32,
            layout: facts.url.map(Url::layout).unwrap_or_default(),
            domain: facts.domain.range(),
            kind: facts.kind,
            scope: facts.scope,
            verdict: facts.judgement.map(|judged| judged.verdict),
            error: facts.error,
            bot_kind: facts.bot_kind,
        });
        self.urls.push(url)
    }

    /// About how many bytes they take, with as much text again for the parts of the URLs.
    pub fn variable_size(&self) -> usize {
        2 * self.urls.bytes().len() + size_of_val(&*self.rows)
    }

    pub fn clear(&mut self) {
        self.urls.clear();
        self.rows.clear();
    }

    pub fn urls(&self, column: &mut Text) {
        column.copy_of(&self.urls);
    }

    /// Fills `column` with one part of each URL, which is mostly no longer than `USUAL`.
    pub fn parts<const USUAL: usize>(
        &self,
        column: &mut Text,
        part: impl Fn(&RowSpans) -> Option<Range<u32>>,
    ) {
        let among_urls = |row: &RowSpans| {
            let part = part(row)?;
            Some((row.start + part.start, part.end - part.start))
        };
        let (urls, parts) = (self.urls.bytes(), self.rows.iter().map(among_urls));
        let Some(numberer) = &mut column.numberer else {
            return column.gather::<USUAL>(urls, parts);
        };
        let text = |(start, length): (u32, u32)| &urls[start as usize..][..length as usize];
        parts.for_each(|part| numberer.push(part.map(text)));
    }

    /// Fills `column` with the name of each row's value, given as its index among `names`.
    pub fn names<'a>(
        &self,
        column: &mut Text,
        names: impl Iterator<Item = &'a str>,
        index: impl Fn(&RowSpans) -> Option<usize>,
    ) {
        if let Some(numberer) = &mut column.numberer {
            // With no branch for each row: first the names that are used, then their keys.
            let place = |row: &RowSpans| index(row).map_or(0, |at| at + 1) % MOST_NAMES;
            let used = (self.rows.iter()).fold(0_u64, |used, row| used | 1 << place(row));
            let mut keys = [NULL; MOST_NAMES];
            for (place, name) in (1..).zip(names).filter(|it| used >> it.0 & 1 == 1) {
                keys[place] = numberer.number(name.as_bytes());
            }
            return (numberer.keys).extend(self.rows.iter().map(|row| keys[place(row)]));
        }
        const USUAL: usize = 32;
        let (mut all, mut places) = (Vec::new(), Vec::new());
        for name in names {
            places.push((all.len() as u32, name.len() as u32));
            all.extend_from_slice(name.as_bytes());
        }
        all.extend_from_slice(&[0; USUAL]);
        let place = |row: &RowSpans| Some(places[index(row)?]);
        column.gather::<USUAL>(&all, self.rows.iter().map(place));
    }
}
