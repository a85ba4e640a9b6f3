//! A compact table from origin to outcome.

use std::{fmt, hash::BuildHasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Outcome;
use crate::{
    error::{Error, Result},
    prefetch::prefetch,
    text::same_bytes,
    url::Url,
};

/// An origin's place in its table, counted in the order of arrival.
pub(in crate::robots) type OriginId = u32;

/// The scheme, host and port that a robots.txt belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::robots) struct Origin<'a> {
    pub https: bool,
    pub port: u16,
    pub host: &'a str,
}

impl<'a> Origin<'a> {
    pub fn new(https: bool, host: &'a str, port: Option<u16>) -> Self {
        let port = port.unwrap_or(if https { 443 } else { 80 });
        Self { https, port, host }
    }

    /// `None` unless `url` is http(s).
    #[inline(always)]
    pub fn of(url: &'a Url) -> Option<Self> {
        let host = url.host().filter(|_| url.is_http())?;
        Some(Self::new(url.scheme() == "https", host, url.port()))
    }
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.https { "https" } else { "http" };
        write!(f, "{scheme}://{}", self.host)?;
        if *self != Self::new(self.https, self.host, None) {
            write!(f, ":{}", self.port)?;
        }
        Ok(())
    }
}

#[derive(Debug, Clone)]
struct Entry {
    host_start: u32,
    host_end: u32,
    port: u16,
    https: bool,
    outcome: Outcome,
}

impl Entry {
    #[inline]
    fn origin<'a>(&self, hosts: &'a str) -> Origin<'a> {
        Origin {
            https: self.https,
            port: self.port,
            host: &hosts[self.host_start as usize..self.host_end as usize],
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(in crate::robots) struct Origins {
    hosts: String,
    entries: Vec<Entry>,
    /// An entry's id, and its `host_start` again: that way the entry and its host are fetched from
    /// memory at the same time.
    index: HashTable<(OriginId, u32)>,
    hasher: RandomState,
}

#[inline]
fn hash(hasher: &RandomState, origin: Origin) -> u64 {
    hasher.hash_one((origin.host, origin.port, origin.https))
}

impl Origins {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn find(&self, origin: Origin) -> Option<OriginId> {
        let is_it = |&(id, host_start): &_| self.is_at(id, host_start, origin);
        Some(self.index.find(hash(&self.hasher, origin), is_it)?.0)
    }

    /// Brings into the cache what [`find`](Self::find) will most likely read for each of `origins`.
    pub fn prefetch<'a>(&self, origins: impl Iterator<Item = Origin<'a>>) {
        let hashes = Vec::from_iter(origins.map(|origin| hash(&self.hasher, origin)));
        let first = |hash| self.index.iter_hash(hash).next();
        let slots = Vec::from_iter(hashes.into_iter().map(first));
        let slots = Vec::from_iter(slots.into_iter().flatten().copied());
        let hosts = self.hosts.as_bytes();
        prefetch(slots.into_iter().map(|(id, host_start)| {
            let host = hosts.get(host_start as usize).unwrap_or(&0);
            host ^ self.entries[id as usize].port as u8
        }));
    }

    #[inline]
    fn is_at(&self, id: OriginId, host_start: u32, origin: Origin) -> bool {
        let entry = &self.entries[id as usize];
        let host = host_start as usize..host_start as usize + origin.host.len();
        (entry.host_end as usize, entry.port, entry.https) == (host.end, origin.port, origin.https)
            && same_bytes(&self.hosts.as_bytes()[host], origin.host.as_bytes())
    }

    #[inline]
    pub fn outcome(&self, id: OriginId) -> Outcome {
        self.entries[id as usize].outcome
    }

    #[inline]
    pub fn get(&self, id: OriginId) -> (Origin<'_>, Outcome) {
        let entry = &self.entries[id as usize];
        (entry.origin(&self.hosts), entry.outcome)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Origin<'_>, Outcome)> {
        (0..self.len() as OriginId).map(|id| self.get(id))
    }

    pub(super) fn set(&mut self, id: OriginId, outcome: Outcome) {
        self.entries[id as usize].outcome = outcome;
    }

    /// Adds an origin that is not in the table yet.
    pub(super) fn push(&mut self, origin: Origin, outcome: Outcome) -> Result<()> {
        let host_end = u32::try_from(self.hosts.len() + origin.host.len()).map_err(|_| {
            Error::input("the host names of the robots.txt files exceed 4 GiB")
                .hint("split the job, and give each part only the rules that it needs")
        })?;
        let (id, host_start) = (self.entries.len() as OriginId, self.hosts.len() as u32);
        self.entries.push(Entry {
            host_start,
            host_end,
            port: origin.port,
            https: origin.https,
            outcome,
        });
        self.hosts.push_str(origin.host);
        let rehash = |&(id, _): &(OriginId, u32)| {
            hash(&self.hasher, self.entries[id as usize].origin(&self.hosts))
        };
        self.index
            .insert_unique(hash(&self.hasher, origin), (id, host_start), rehash);
        Ok(())
    }
}
