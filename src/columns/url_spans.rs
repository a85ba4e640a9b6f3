//! The URLs of a batch and the offsets of their parts. The columns of those parts are cut from
//! them when the batch ends.
//!
//! One tight loop for each column is faster than adding to all of them row by row.

use std::{mem, ops::Range};

use arrow::buffer::Buffer;

use super::{Facts, Piece, Pieces, numbers_and_lists::Int32, text::Text};
use crate::{
    numbering::Runs,
    robots::{Judgement, Verdict},
    size::with_slack,
    url::{RefKind, Scope, Url, UrlError, UrlLayout},
};

/// An enum whose names fill a column has fewer values than this.
pub(super) const MOST_NAMES: usize = u8::MAX as usize;

/// One row.
pub(super) struct RowSpans {
    pub url: Piece,
    pub normalized: Piece,
    layout: UrlLayout,
    /// Within the host.
    domain: Range<u32>,
    pub kind: Option<RefKind>,
    pub scope: Option<Scope>,
    pub verdict: Option<Verdict>,
    pub robots_line: Option<i32>,
    pub error: Option<UrlError>,
}

/// Each gives where that part lies in the URL.
impl RowSpans {
    #[inline(always)]
    pub fn scheme(&self) -> Option<Range<u32>> {
        (!self.url.is_null()).then(|| self.layout.scheme_range())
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
        (!self.url.is_null()).then(|| self.layout.path_range())
    }

    #[inline(always)]
    pub fn query(&self) -> Option<Range<u32>> {
        self.layout.query_range()
    }

    #[inline(always)]
    pub fn fragment(&self) -> Option<Range<u32>> {
        self.layout.fragment_range(self.url.length)
    }
}

/// Those of a batch that is being built.
pub(super) struct UrlSpans {
    /// The URLs, and the normal forms that are not the starts of their URLs.
    text: Vec<u8>,
    rows: Vec<RowSpans>,
    gives_pieces: bool,
}

impl UrlSpans {
    /// If it `gives_pieces`, no column is copied out of the URLs.
    pub fn new(gives_pieces: bool) -> Self {
        Self {
            text: Vec::new(),
            rows: Vec::new(),
            gives_pieces,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, facts: &Facts<'_>) -> usize {
        let whole = facts.url.map(Url::as_str);
        let url = whole.map_or(Piece::NULL, |url| append(&mut self.text, url));
        let normalized = match (facts.normalized, whole) {
            (None, _) => Piece::NULL,
            (Some(key), Some(whole))
                if key.as_ptr() == whole.as_ptr() && key.len() <= whole.len() =>
            {
                Piece {
                    start: url.start,
                    length: key.len() as u32,
                }
            }
            (Some(key), _) => append(&mut self.text, key),
        };
        self.rows.push(RowSpans {
            url,
            normalized,
            layout: facts.url.map(Url::layout).unwrap_or_default(),
            domain: facts.domain.range(),
            kind: facts.kind,
            scope: facts.scope,
            verdict: None,
            robots_line: None,
            error: facts.error,
        });
        if let Some(judgement) = facts.judgement {
            self.set_judgement(self.rows.len() - 1, judgement);
        }
        url.length as usize + normalized.length as usize
    }

    #[inline(always)]
    pub fn set_judgement(&mut self, row: usize, judgement: &Judgement<'_>) {
        let row = &mut self.rows[row];
        row.verdict = Some(judgement.verdict);
        row.robots_line = judgement.line.and_then(|line| line.try_into().ok());
    }

    /// About how many bytes they take, with as much text again for the normal forms and for the parts.
    pub fn variable_size(&self) -> usize {
        3 * self.text.len() + size_of_val(&*self.rows)
    }

    /// The rows so far. It is left empty, with room for a few more than those.
    pub fn finish(&mut self) -> BatchSpans {
        let text = Vec::with_capacity(with_slack(self.text.len()));
        let rows = Vec::with_capacity(with_slack(self.rows.len()));
        BatchSpans {
            text: mem::replace(&mut self.text, text).into(),
            rows: mem::replace(&mut self.rows, rows),
            gives_pieces: self.gives_pieces,
        }
    }
}

#[inline(always)]
fn append(all: &mut Vec<u8>, text: &str) -> Piece {
    let (start, length) = (all.len() as u32, text.len() as u32);
    all.extend_from_slice(text.as_bytes());
    Piece { start, length }
}

/// Those of a whole batch.
pub(super) struct BatchSpans {
    text: Buffer,
    rows: Vec<RowSpans>,
    gives_pieces: bool,
}

impl BatchSpans {
    /// Fills `column` with a `piece` of each row, which is mostly no longer than `USUAL`.
    pub fn fill<const USUAL: usize>(&self, column: &mut Text, piece: impl Fn(&RowSpans) -> Piece) {
        let (text, pieces) = (self.text.as_slice(), self.rows.iter().map(piece));
        if let Some(numberer) = &mut column.numberer {
            pieces.for_each(|piece| numberer.push(piece.of(text)));
        } else if self.gives_pieces {
            let (bytes, rows) = (self.text.clone(), pieces.collect());
            column.pieces = Some(Box::new(Pieces { bytes, rows }));
        } else {
            column.gather::<USUAL>(text, pieces);
        }
    }

    /// The same, with one `part` of each URL.
    pub fn parts<const USUAL: usize>(
        &self,
        column: &mut Text,
        part: impl Fn(&RowSpans) -> Option<Range<u32>>,
    ) {
        self.fill::<USUAL>(column, |row| {
            part(row).map_or(Piece::NULL, |part| Piece {
                start: row.url.start + part.start,
                length: part.end - part.start,
            })
        });
    }

    pub fn numbers(&self, column: &mut Int32, number: impl Fn(&RowSpans) -> Option<i32>) {
        for row in &self.rows {
            column.push(number(row));
        }
    }

    /// Fills `column` with the name of each row's value, given as its index among `names`.
    pub fn names<'a>(
        &self,
        column: &mut Text,
        names: impl Iterator<Item = &'a str>,
        index: impl Fn(&RowSpans) -> Option<usize>,
    ) {
        if let Some(numberer) = &mut column.numberer {
            let names = Vec::from_iter(names.map(str::as_bytes));
            let places = (self.rows.iter()).map(|row| index(row).map_or(u8::MAX, |at| at as u8));
            for (place, rows) in Runs::<u8>::of(&Vec::from_iter(places)).0 {
                numberer.push_run(names.get(usize::from(place)).copied(), rows);
            }
            return;
        }
        const USUAL: usize = 32;
        let (mut all, mut places) = (Vec::new(), Vec::new());
        for name in names {
            places.push(append(&mut all, name));
        }
        all.extend_from_slice(&[0; USUAL]);
        let place = |row: &RowSpans| index(row).map_or(Piece::NULL, |at| places[at]);
        column.gather::<USUAL>(&all, self.rows.iter().map(place));
    }
}
