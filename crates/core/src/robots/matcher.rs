//! The rules of one file for one agent, compiled.

use std::ops::Range;

use memchr::memrchr;

use super::{
    Dialect,
    agent::Selection,
    parse::{Directive, Key},
    signals::Signals,
    spelling,
    trie::{Score, Trie},
};

#[derive(Debug)]
pub(super) struct Matcher {
    dialect: Dialect,
    trie: Trie,
    /// In `rfc9309`, the rules with their queries folded, if that changes any.
    folded: Option<Box<Trie>>,
    pub crawl_delay: Option<f64>,
    /// Boxed, so that what every verdict needs fits one cache line.
    texts: Box<RuleTexts>,
}

#[derive(Debug)]
struct RuleTexts {
    /// One rule after the other.
    all: String,
    /// Each rule's line and its end in `all`, by line.
    ends: Vec<(u32, u32)>,
    signals: Option<Box<Signals>>,
}

/// The rule that decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Hit {
    pub allow: bool,
    pub line: u32,
}

impl Hit {
    /// Longer rules rank higher, then Allow, then the earlier line.
    fn score(self, length: usize) -> Score {
        (length as u64) << 33 | u64::from(self.allow) << 32 | u64::from(!self.line)
    }

    fn from_score(score: Score) -> Option<Self> {
        (score != 0).then_some(Self {
            allow: score >> 32 & 1 == 1,
            line: !(score as u32),
        })
    }
}

/// Buffers for a URL in its dialect's forms, so that judging does not allocate.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    spelled: Vec<u8>,
    folded: Vec<u8>,
}

/// The patterns that a trie is built from, each with its score.
#[derive(Default)]
struct Patterns {
    bytes: Vec<u8>,
    spans: Vec<(Range<usize>, Score)>,
}

impl Patterns {
    fn push(&mut self, pattern: &[u8], score: Score) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(pattern);
        self.spans.push((start..self.bytes.len(), score));
    }

    fn iter(&self) -> impl Iterator<Item = (&[u8], Score)> {
        let spans = self.spans.iter();
        spans.map(|(span, score)| (&self.bytes[span.clone()], *score))
    }

    fn with_folded_queries(&self) -> Self {
        let (mut folded, mut buffer) = (Self::default(), Vec::new());
        for (pattern, score) in self.iter() {
            let pattern = spelling::fold_query(pattern, &mut buffer).unwrap_or(pattern);
            folded.push(pattern, score);
        }
        folded
    }
}

impl Matcher {
    pub(super) fn new(selection: &Selection, dialect: Dialect) -> Self {
        let rules = &selection.rules;
        let mut patterns = Patterns {
            bytes: Vec::with_capacity(rules.iter().map(|rule| rule.value.len()).sum()),
            spans: Vec::with_capacity(rules.len()),
        };
        let mut scratch = Scratch::default();
        let mut any_folds = false;
        for rule in rules {
            let hit = Hit {
                allow: rule.key == Key::Allow,
                line: rule.line.number,
            };
            let pattern = &mut scratch.spelled;
            pattern.clear();
            spelling::push_rule(pattern, rule.value, dialect);
            let mut length = pattern.len();
            if !dialect.is_google()
                && let Some(folded) = spelling::fold_query(pattern, &mut scratch.folded)
            {
                (length, any_folds) = (folded.len(), true);
            }
            patterns.push(pattern, hit.score(length));
            if hit.allow
                && dialect.is_google()
                && let Some(folder) = folder_of_index_page(pattern)
            {
                pattern.truncate(folder);
                pattern.push(b'$');
                patterns.push(pattern, hit.score(pattern.len()));
            }
        }
        Self {
            dialect,
            trie: Trie::new(patterns.iter()),
            folded: any_folds.then(|| Box::new(Trie::new(patterns.with_folded_queries().iter()))),
            crawl_delay: selection.crawl_delay,
            texts: Box::new(rule_texts(selection, dialect)),
        }
    }

    /// The rule that decides `target`, a path with its query, if any matches.
    #[inline(always)]
    pub(super) fn decide(&self, target: &[u8], scratch: &mut Scratch) -> Option<Hit> {
        Hit::from_score(match self.dialect {
            Dialect::Google => self.trie.best(target),
            _ => self.best_as_spelled(target, scratch),
        })
    }

    /// As [`Trie::prefetch`].
    #[inline]
    pub(super) fn prefetch(&self) -> u8 {
        self.trie.prefetch()
    }

    fn best_as_spelled(&self, target: &[u8], scratch: &mut Scratch) -> Score {
        let target = spelling::target(target, self.dialect, &mut scratch.spelled);
        let mut best = self.trie.best(target);
        if !self.dialect.is_google() {
            let folded = spelling::fold_query(target, &mut scratch.folded);
            if folded.is_some() || self.folded.is_some() {
                let trie = self.folded.as_deref().unwrap_or(&self.trie);
                best = best.max(trie.best(folded.unwrap_or(target)));
            }
        }
        best
    }

    pub(super) fn allows(&self, target: &[u8], scratch: &mut Scratch) -> bool {
        is_exempt(target, self.dialect) || self.decide(target, scratch).is_none_or(|hit| hit.allow)
    }

    /// The rule on `line`, as in `Disallow: /a`.
    pub(super) fn rule(&self, line: u32) -> Option<&str> {
        let RuleTexts { all, ends, .. } = &*self.texts;
        let index = ends.binary_search_by_key(&line, |end| end.0).ok()?;
        let start = index.checked_sub(1).map_or(0, |before| ends[before].1);
        Some(&all[start as usize..ends[index].1 as usize])
    }

    /// Appends what `Content-Signal` and `Content-Usage` say of `target`.
    pub(super) fn write_signal(&self, target: &[u8], out: &mut String) {
        if let Some(signals) = &self.texts.signals {
            signals.write(spelling::target(target, self.dialect, &mut Vec::new()), out);
        }
    }

    /// The bytes of memory that it takes, for the caches' limits.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + self.trie.size()
            + self.folded.as_ref().map_or(0, |trie| trie.size())
            + size_of::<RuleTexts>()
            + self.texts.all.len()
            + self.texts.signals.as_ref().map_or(0, |it| it.size())
            + size_of_val(&*self.texts.ends)
    }
}

/// Whether `dialect` allows `target` whatever the rules say.
#[inline(always)]
pub(super) fn is_exempt(target: &[u8], dialect: Dialect) -> bool {
    !dialect.is_google() && is_robots_txt(target)
}

fn is_robots_txt(target: &[u8]) -> bool {
    const ROBOTS_TXT: &[u8] = b"/robots.txt";
    let unescaped = spelling::units(target).map(|unit| match unit {
        spelling::Unit::Escaped(b'/') => b'%',
        spelling::Unit::Raw(byte) | spelling::Unit::Escaped(byte) => byte,
    });
    unescaped.eq(ROBOTS_TXT.iter().copied())
}

/// The length of `/d/` in `/d/index.html`: Google reads an Allow of the one as allowing both.
pub(super) fn folder_of_index_page(pattern: &[u8]) -> Option<usize> {
    let folder = memrchr(b'/', pattern)? + 1;
    pattern[folder..]
        .starts_with(b"index.htm")
        .then_some(folder)
}

fn rule_texts(selection: &Selection, dialect: Dialect) -> RuleTexts {
    let Selection { rules, signals, .. } = selection;
    let length = |rule: &Directive| rule.key.name().len() + 2 + rule.value.len();
    let mut texts = Vec::with_capacity(rules.iter().map(length).sum());
    let mut ends = Vec::with_capacity(rules.len());
    for rule in rules {
        texts.extend_from_slice(rule.key.name().as_bytes());
        texts.extend_from_slice(b": ");
        if rule.value.is_ascii() {
            texts.extend_from_slice(rule.value);
        } else {
            spelling::push_readable(&mut texts, rule.value);
        }
        ends.push((rule.line.number, texts.len() as u32));
    }
    let all = String::from_utf8(texts).unwrap_or_default();
    let signals = (!signals.is_empty()).then(|| Signals::new(signals, dialect).into());
    RuleTexts { all, ends, signals }
}
