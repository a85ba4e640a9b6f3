//! One worker's way from a row to its sender.

use std::sync::Arc;

use super::VisitorTables;
use crate::{
    account::Tally,
    address::{AddressRange, AddressSet, is_private, parse_address},
    input::{Row, client_behind},
    robots::{HeaderCache, Identity, Visitor},
};

pub(in crate::engine) struct VisitorLookup {
    tables: Arc<VisitorTables>,
    identities: HeaderCache<Identity>,
    /// `None` without `--trusted-proxy`.
    proxies: Option<AddressSet>,
}

impl VisitorLookup {
    pub fn new(tables: Arc<VisitorTables>, proxies: &[AddressRange]) -> Self {
        Self {
            tables,
            identities: HeaderCache::default(),
            proxies: (!proxies.is_empty()).then(|| proxies.iter().copied().collect()),
        }
    }

    pub fn prefetch(&self) {
        self.identities.prefetch();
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

    /// The sender, and whether its address bears out its claim.
    #[inline]
    pub fn visitor<'a>(&'a mut self, row: &Row<'a>) -> Option<(Visitor<'a>, Option<bool>)> {
        let header = row.user_agent.or_else(|| row.earlier?.bot)?;
        let crawlers = &self.tables.crawlers;
        let identity = (self.identities.get(header))
            .unwrap_or_else(|| self.identities.set(header, crawlers.identify(header)));
        let visitor = crawlers.visitor(header, identity);
        let client = || Some(parse_address(row.client?)?.0);
        let is_verified = (visitor.crawler).and_then(|it| self.tables.verify(it, client));
        Some((visitor, is_verified))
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
