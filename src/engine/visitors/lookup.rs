//! One worker's way from a row to its sender.

use std::sync::Arc;

use super::VisitorTables;
use crate::{
    account::Tally,
    address::{AddressRange, AddressSet, is_private, parse_address},
    input::{Row, client_behind},
    robots::{Crawler, HeaderCache, Identity, Visitor},
};

pub(in crate::engine) struct VisitorLookup {
    tables: Arc<VisitorTables>,
    senders: HeaderCache<Sender>,
    /// How many have been added to `senders`.
    headers: u32,
    /// `None` without `--trusted-proxy`.
    proxies: Option<AddressSet>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::engine) struct Sender {
    pub identity: Identity,
    /// Within a batch, it stands for no other header.
    pub key: u32,
}

impl VisitorLookup {
    pub fn new(tables: Arc<VisitorTables>, proxies: &[AddressRange]) -> Self {
        Self {
            tables,
            senders: HeaderCache::default(),
            headers: 0,
            proxies: (!proxies.is_empty()).then(|| proxies.iter().copied().collect()),
        }
    }

    pub fn prefetch(&self) {
        self.senders.prefetch();
    }

    /// `row` with the client behind the trusted proxies; `None` if it stays as it is.
    #[inline]
    pub fn behind_proxies<'a>(&self, row: &Row<'a>) -> Option<Row<'a>> {
        let client = client_behind(self.proxies.as_ref()?, row.client?, row.forwarded);
        Some(Row {
            client: Some(client),
            ..*row
        })
    }

    /// Who the row says that it is from.
    #[inline(always)]
    pub fn sender(&mut self, row: &Row<'_>) -> Sender {
        let Some(header) = header_of(row) else {
            return Sender::default();
        };
        (self.senders.get(header)).unwrap_or_else(|| self.add(header))
    }

    #[cold]
    fn add(&mut self, header: &str) -> Sender {
        self.headers = self.headers.wrapping_add(1);
        let (identity, key) = (self.tables.crawlers.identify(header), self.headers);
        self.senders.set(header, Sender { identity, key })
    }

    /// `None` for a row with no header.
    #[inline(always)]
    pub fn visitor<'a>(&'a self, row: &Row<'a>, sender: Sender) -> Option<Visitor<'a>> {
        Some((self.tables.crawlers).visitor(header_of(row)?, sender.identity))
    }

    /// The crawler that `sender` claims to be, and whether its address bears that out.
    #[inline(always)]
    pub fn claim(&self, row: &Row<'_>, sender: Sender) -> (Option<&Crawler>, Option<bool>) {
        let crawler = self.tables.crawlers.crawler(sender.identity);
        let client = || Some(parse_address(row.client?)?.0);
        (
            crawler,
            crawler.and_then(|it| self.tables.verify(it, client)),
        )
    }

    /// Notes whether the client's address is private, until one is not.
    #[inline]
    pub fn count_client(row: &Row<'_>, tally: &mut Tally) {
        if let Some(client) = row.client.filter(|_| !tally.clients.has_public) {
            match parse_address(client).is_some_and(|(address, _)| is_private(address)) {
                true => tally.clients.has_private = true,
                false => tally.clients.has_public = true,
            }
        }
    }
}

#[inline(always)]
fn header_of<'a>(row: &Row<'a>) -> Option<&'a str> {
    row.user_agent.or_else(|| row.earlier?.bot)
}
