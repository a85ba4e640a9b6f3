//! Registrable domains and suffixes by the Public Suffix List.

use std::ops::Range;

use psl::Type;

use super::names::{HostType, Scope};
use super::parts::{Url, non_empty};
use super::scan::word;
use crate::prefetch::prefetch;

/// Names the copy of the list that is compiled in.
pub fn suffix_list_version() -> &'static str {
    "psl 2.1.281"
}

/// The length of a name's suffix, and the section of the list that has it, if any does.
// The list is a very large `match`, which should be compiled only once.
#[inline(never)]
pub(super) fn longest_suffix(name: &[u8]) -> (usize, Option<Type>) {
    psl::suffix(name).map_or((0, None), |suffix| (suffix.as_bytes().len(), suffix.typ()))
}

/// Where the parts of a host name start. A part that is absent starts at `end`.
///
/// The methods take the host that this was found for. The default has no parts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Domain {
    domain: u32,
    private_domain: u32,
    suffix: u32,
    /// The end of the name, before any final dot.
    end: u32,
}

impl Domain {
    pub(super) fn find(host: &str) -> Self {
        let name = host.strip_suffix('.').unwrap_or(host).as_bytes();
        if name.is_empty() || name.ends_with(b".") {
            return Self::default();
        }
        let look_up = |from: usize| {
            let (length, section) = longest_suffix(&name[from..]);
            (
                name.len().saturating_sub(length),
                section == Some(Type::Private),
            )
        };
        let (private_suffix, mut is_private) = look_up(0);
        let mut suffix = private_suffix;
        // The ICANN suffix is the longest one inside the private suffix.
        while is_private && let Some(dot) = memchr::memchr(b'.', &name[suffix..]) {
            (suffix, is_private) = look_up(suffix + dot + 1);
        }
        let one_label_before = |start: usize| {
            let before = &name[..start.saturating_sub(1)];
            let label = before
                .iter()
                .rev()
                .take_while(|&&byte| byte != b'.')
                .count();
            (if label == 0 {
                name.len()
            } else {
                before.len() - label
            }) as u32
        };
        Self {
            domain: one_label_before(suffix),
            private_domain: one_label_before(private_suffix),
            suffix: suffix as u32,
            end: name.len() as u32,
        }
    }

    /// The registrable domain by the ICANN section of the list.
    #[inline]
    pub fn domain(self, host: &str) -> Option<&str> {
        self.part(self.domain, host)
    }

    /// Where [`domain`](Self::domain) lies in the host; empty if there is none.
    #[inline]
    pub fn range(self) -> Range<u32> {
        self.domain..self.end
    }

    /// The registrable domain by the whole list.
    #[inline]
    pub fn private_domain(self, host: &str) -> Option<&str> {
        self.part(self.private_domain, host)
    }

    /// The ICANN suffix.
    pub fn suffix(self, host: &str) -> Option<&str> {
        self.part(self.suffix, host)
    }

    /// The suffix by the whole list, if a rule of the list gives it.
    pub fn listed_suffix(self, host: &str) -> Option<&str> {
        let name = self.part(0, host)?;
        let (length, section) = longest_suffix(name.as_bytes());
        section.and(name.get(name.len().checked_sub(length)?..))
    }

    pub fn subdomain(self, host: &str) -> Option<&str> {
        self.domain(host)?;
        non_empty(host.get(..(self.domain as usize).checked_sub(1)?)?)
    }

    pub fn tld(self, host: &str) -> Option<&str> {
        self.suffix(host)?.rsplit('.').next()
    }

    #[inline]
    fn part(self, start: u32, host: &str) -> Option<&str> {
        non_empty(host.get(start as usize..self.end as usize)?)
    }
}

const SLOT_BITS: u32 = 12;

/// A host of up to 40 bytes, in a form that is built, hashed and compared without a loop.
#[derive(Clone, Copy, Default)]
struct Key {
    /// These overlap, and together hold every byte.
    words: [u64; 5],
    length: u64,
}

impl Key {
    #[inline]
    fn new(host: &[u8]) -> Option<Self> {
        let words = match host.len() {
            0..8 => {
                [host.iter()
                    .fold(0, |word, &byte| word << 8 | u64::from(byte)); 5]
            }
            8..=40 => std::array::from_fn(|index| word(host, (index * 8).min(host.len() - 8))),
            _ => return None,
        };
        Some(Self {
            words,
            length: host.len() as u64,
        })
    }

    /// A collision costs only a look-up in the list, so the hash can be weak.
    #[inline]
    fn slot(&self) -> usize {
        let mixed = self
            .words
            .iter()
            .fold(self.length, |mixed, word| mixed.rotate_left(13) ^ word);
        ((mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS))
            as usize
    }

    #[inline]
    fn equals(&self, other: &Self) -> bool {
        let pairs = self.words.iter().zip(other.words);
        pairs.fold(self.length ^ other.length, |difference, (a, b)| {
            difference | (a ^ b)
        }) == 0
    }
}

/// One cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Slot {
    key: Key,
    domain: Domain,
}

/// Finds domains, remembering recent hosts in 256 KiB.
#[derive(Clone)]
pub struct Domains {
    /// A host can be only in the slot that its hash picks.
    slots: Box<[Slot]>,
    /// Since the last [`prefetch`](Self::prefetch).
    look_ups: usize,
}

impl Default for Domains {
    fn default() -> Self {
        Self {
            slots: vec![Slot::default(); 1 << SLOT_BITS].into(),
            look_ups: 0,
        }
    }
}

impl Domains {
    /// An IP address and an opaque host have no parts.
    #[inline]
    pub fn of(&mut self, url: &Url) -> Domain {
        let (Some(HostType::Domain), Some(host)) = (url.host_type(), url.host()) else {
            return Domain::default();
        };
        let Some(key) = Key::new(host.as_bytes()) else {
            return Domain::find(host);
        };
        self.look_ups = self.look_ups.wrapping_add(1);
        let slot = &mut self.slots[key.slot()];
        if !slot.key.equals(&key) {
            *slot = Slot {
                key,
                domain: Domain::find(host),
            };
        }
        slot.domain
    }

    /// Brings the slots into the cache, if there were enough look-ups since the last call to repay that.
    pub fn prefetch(&mut self) {
        if std::mem::take(&mut self.look_ups) >= self.slots.len() / 16 {
            prefetch(self.slots.iter().map(|slot| slot.key.length as u8));
        }
    }

    /// `None` unless both the link and the page have a host.
    #[inline]
    pub fn scope(&mut self, url: &Url, url_domain: Domain, page: &Url) -> Option<Scope> {
        let (host, page_host) = (url.host()?, page.host()?);
        if host == page_host {
            return Some(Scope::SameHost);
        }
        let same_site = url_domain.private_domain(host).is_some_and(|site| {
            // Most external links fail the first test, which spares the page's look-up.
            page_host.trim_end_matches('.').ends_with(site)
                && self.of(page).private_domain(page_host) == Some(site)
        });
        Some(if same_site {
            Scope::SameSite
        } else {
            Scope::External
        })
    }
}
