//! All that is known of one row.

use crate::{
    input::Row,
    robots::{BotKind, Crawler, Judgement},
    url::{Domain, RefKind, Scope, Url, UrlError, Warnings},
};

/// What the columns are filled from. What no chosen column needs may be left empty.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub row: &'a Row<'a>,
    pub source: &'a str,
    pub line: i64,
    pub ordinal: u64,
    pub page_url: Option<&'a str>,
    /// `None` if the row has no page, or an invalid one.
    pub page: Option<&'a Url>,
    pub page_domain: Domain,
    pub base: Option<&'a Url>,
    pub url: Option<&'a Url>,
    pub normalized: Option<&'a str>,
    pub domain: Domain,
    pub kind: Option<RefKind>,
    pub scope: Option<Scope>,
    pub warnings: Warnings,
    pub error: Option<UrlError>,
    /// `None` while it waits in a backlog. A column that reads it must be in `Needs::whole_judgement`.
    pub judgement: Option<&'a Judgement<'a>>,
    pub disallowed_for: Option<&'a [String]>,
    /// Rows with one key have one `user_agent`.
    pub user_agent_key: Option<u32>,
    pub bot: Option<&'a Crawler>,
    /// Without one, there is no `bot` and no `bot_verified`.
    pub bot_kind: Option<BotKind>,
    pub bot_verified: Option<bool>,
}

impl<'a> Facts<'a> {
    pub fn host(&self) -> Option<&'a str> {
        self.url?.host()
    }
}
