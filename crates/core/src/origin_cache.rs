//! What is worked out once for all the links from a page to one origin.

use crate::{
    robots::OriginRules,
    text::same_bytes,
    url::{Domain, Domains, Scope, Url},
};

#[derive(Default)]
pub(crate) struct CachedOrigin {
    /// The [`Url::head`] that the rest is for. No URL has an empty one.
    head: Vec<u8>,
    pub domain: Domain,
    pub scope: Option<Scope>,
    pub rules: OriginRules,
}

/// Most links stay on their page's host, and the others come in runs; so two origins are enough.
pub(crate) struct OriginCache {
    /// The last on the page's host, and the last of any other.
    recent: [CachedOrigin; 2],
    /// `None` if nothing needs a domain or a scope.
    domains: Option<Domains>,
}

impl OriginCache {
    pub fn new(needs_domain: bool) -> Self {
        Self {
            recent: Default::default(),
            domains: needs_domain.then(Domains::default),
        }
    }

    pub fn prefetch(&mut self) {
        self.domains.iter_mut().for_each(Domains::prefetch);
    }

    /// Must be called when the page changes.
    pub fn forget(&mut self) {
        self.recent
            .iter_mut()
            .for_each(|cached| cached.head.clear());
    }

    #[inline(always)]
    pub fn of(&mut self, url: &Url, page: Option<&Url>) -> &mut CachedOrigin {
        let [own, other] = &self.recent;
        let place = if same_bytes(&own.head, url.head()) {
            0
        } else if same_bytes(&other.head, url.head()) {
            1
        } else {
            self.add(url, page)
        };
        &mut self.recent[place]
    }

    #[inline(never)]
    fn add(&mut self, url: &Url, page: Option<&Url>) -> usize {
        let (mut domain, mut scope) = (Domain::default(), None);
        if let Some(domains) = &mut self.domains {
            domain = domains.of(url);
            scope = page.and_then(|page| domains.scope(url, domain, page));
        }
        let place = usize::from(url.host() != page.and_then(Url::host));
        let cached = &mut self.recent[place];
        cached.head.clear();
        cached.head.extend_from_slice(url.head());
        (cached.domain, cached.scope, cached.rules) = (domain, scope, OriginRules::default());
        place
    }
}
