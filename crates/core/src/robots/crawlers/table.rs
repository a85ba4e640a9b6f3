//! The table of crawlers, and how to find one in a User-Agent header.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::{BotKind, Crawler, TokenIndex, crawler::Shows, signs};

static KNOWN: LazyLock<Arc<Crawlers>> = LazyLock::new(|| {
    let lines = include_str!("known.csv").lines().skip(1);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let entries = lines.map(|line| {
        let mut fields = line.split(',');
        let fields = std::array::from_fn(|_| fields.next().unwrap_or_default());
        Crawler::new(fields).expect("a test reads the table")
    });
    Arc::new(Crawlers::new(entries))
});

#[derive(Debug)]
pub struct Crawlers {
    entries: Vec<Crawler>,
    /// In lower case.
    by_token: HashMap<String, usize>,
    index: TokenIndex,
}

/// What a header tells of its sender. It borrows nothing, so that it can be cached.
#[derive(Debug, Clone, Copy, Default)]
pub struct Identity {
    /// One more than the [`Crawler::index`] of a known crawler, or else 0.
    crawler: u32,
    has_suffix: bool,
    pub kind: Option<BotKind>,
}

/// The sender of one request.
#[derive(Debug, Clone, Copy)]
pub struct Visitor<'a> {
    pub header: &'a str,
    pub crawler: Option<&'a Crawler>,
    /// Whether `crawler` is only its family, as `SemrushBot` is of `SemrushBot-BA`.
    pub has_suffix: bool,
    /// `None` unless it is a known crawler, or plainly some other program.
    pub kind: Option<BotKind>,
}

impl Crawlers {
    /// The built-in table.
    pub fn known() -> &'static Arc<Self> {
        &KNOWN
    }

    /// Of two entries with one token, the later stands.
    fn new(all: impl IntoIterator<Item = Crawler>) -> Self {
        let (mut entries, mut by_token) = (Vec::new(), HashMap::default());
        for mut crawler in all {
            let token = crawler.token.to_ascii_lowercase();
            crawler.index = *by_token.entry(token).or_insert(entries.len());
            match entries.get_mut(crawler.index) {
                Some(earlier) => *earlier = crawler,
                None => entries.push(crawler),
            }
        }
        Self {
            index: TokenIndex::new(entries.iter().map(|crawler| crawler.token.as_str())),
            entries,
            by_token,
        }
    }

    /// This table and `more`, which replace the entries that have their tokens.
    pub fn with(&self, more: Vec<Crawler>) -> Self {
        Self::new(self.entries.iter().cloned().chain(more))
    }

    pub fn entries(&self) -> &[Crawler] {
        &self.entries
    }

    /// In any letter case.
    pub fn by_token(&self, token: &str) -> Option<&Crawler> {
        let index = self.by_token.get(&token.to_ascii_lowercase())?;
        Some(&self.entries[*index])
    }

    /// The first crawler that `header` names in whole words; or else the first that it names with a
    /// suffix, and then `true`.
    pub(in crate::robots) fn find(&self, header: &str) -> Option<(&Crawler, bool)> {
        let mut family = None;
        for mention in self.index.mentions(header) {
            let crawler = &self.entries[mention.token];
            let counts = match crawler.shows {
                Shows::Anywhere => true,
                Shows::AsProduct => mention.is_product() && !mention.has_suffix(),
                Shows::Never => false,
            };
            if !counts || mention.is_comparison() {
                continue;
            } else if !mention.has_suffix() {
                return Some((crawler, false));
            } else if family.is_none() && !mention.is_embedded() {
                family = Some((crawler, true));
            }
        }
        family
    }

    pub fn identify(&self, header: &str) -> Identity {
        match self.find(header) {
            Some((crawler, has_suffix)) => Identity {
                crawler: u32::try_from(crawler.index + 1).unwrap_or(0),
                has_suffix,
                kind: Some(crawler.kind),
            },
            None => Identity {
                kind: signs::is_program(header).then_some(BotKind::Other),
                ..Identity::default()
            },
        }
    }

    /// `identity` is one that this table gave.
    #[inline]
    pub fn crawler(&self, identity: Identity) -> Option<&Crawler> {
        self.entries
            .get((identity.crawler as usize).wrapping_sub(1))
    }

    /// `identity` is what this table made of `header`.
    #[inline]
    pub fn visitor<'a>(&'a self, header: &'a str, identity: Identity) -> Visitor<'a> {
        Visitor {
            header,
            crawler: self.crawler(identity),
            has_suffix: identity.has_suffix,
            kind: identity.kind,
        }
    }
}

/// The crawler of the built-in table that `user_agent` claims to be: the `bot` column.
pub fn find_crawler(user_agent: &str) -> Option<&'static Crawler> {
    Some(KNOWN.find(user_agent)?.0)
}

/// The `bot_kind` column, by the built-in table.
pub fn bot_kind(user_agent: &str) -> Option<BotKind> {
    KNOWN.identify(user_agent).kind
}
