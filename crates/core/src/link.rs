//! From a link, as its page writes it, to all that is known of it.

use std::fmt;

use encoding_rs::Encoding;

use crate::{
    origin_cache::OriginCache,
    robots::OriginRules,
    url::{
        Domain, Normalizer, RefKind, Resolver, Scope, Step, Url, UrlError, Warning, Warnings, surt,
    },
};

/// Resolves and normalizes the links of one page after another.
///
/// It parses each page once and reuses its buffers, so keep one for each task or thread.
///
/// ```
/// use crawlsift_core::{LinkProcessor, Scope, Step};
///
/// let mut links = LinkProcessor::new().normalize([Step::StripTracking]);
/// links.set_page("https://www.example.co.uk/shop/", None);
/// let link = links.process("../sale?utm_source=mail#top");
/// assert_eq!(link.url()?.as_str(), "https://www.example.co.uk/sale?utm_source=mail#top");
/// assert_eq!(link.normalized(), Some("https://www.example.co.uk/sale"));
/// assert_eq!(link.domain(), Some("example.co.uk"));
/// assert_eq!(link.scope(), Some(Scope::SameHost));
/// # Ok::<(), crawlsift_core::UrlError>(())
/// ```
pub struct LinkProcessor {
    resolver: Resolver,
    origins: OriginCache,
    /// `None` if nothing needs the normal form.
    normalizer: Option<Normalizer>,
    /// The URL of the link that was last resolved, and room for its normal form.
    url: Url,
    normalized: String,
}

/// How a link resolved.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Resolved {
    /// `None` if there was no link.
    pub kind: Option<RefKind>,
    pub warnings: Warnings,
    pub error: Option<UrlError>,
}

/// What is known of one link. Each method gives the value of the column of the same name.
#[derive(Debug, Clone, Copy)]
pub struct Link<'a> {
    #[doc(hidden)]
    pub resolved: Resolved,
    #[doc(hidden)]
    pub url: Option<&'a Url>,
    #[doc(hidden)]
    pub domain: Domain,
    normalized: Option<&'a str>,
    scope: Option<Scope>,
    resolver: &'a Resolver,
}

impl LinkProcessor {
    /// A processor with no page, and only the normalization that never merges two resources.
    pub fn new() -> Self {
        Self::with(None, Some(Normalizer::default()), true)
    }

    /// Adds steps to the normal form, as `--normalize` does.
    #[must_use]
    pub fn normalize(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.normalizer.get_or_insert_default().add_steps(steps);
        self
    }

    /// Drops from the normal form the query parameters whose names match, such as `ref_*`.
    #[must_use]
    pub fn drop_params(mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let globs = globs.into_iter().map(Into::into);
        self.normalizer.get_or_insert_default().drop_params(globs);
        self
    }

    /// Moves to the page at the URL `page`. `base` is its `<base href>`, if it has one.
    pub fn set_page(&mut self, page: &str, base: Option<&str>) {
        self.move_to(Some(page), base, None);
    }

    /// As [`set_page`](Self::set_page), for a page that may not be in UTF-8. A browser encodes a
    /// link's query in its page's `charset`, such as `windows-1252`. An unknown one means UTF-8.
    pub fn set_page_with_charset(&mut self, page: &str, base: Option<&str>, charset: &str) {
        self.move_to(Some(page), base, Encoding::for_label(charset.as_bytes()));
    }

    /// Resolves `href` against the page, as a browser would. With no page, it must be absolute.
    pub fn process(&mut self, href: &str) -> Link<'_> {
        let resolved = self.resolve(Some(href));
        self.describe(resolved).0
    }
}

/// The same work in single steps, for the engine.
#[doc(hidden)]
impl LinkProcessor {
    pub fn with(
        assume_scheme: Option<&str>,
        normalizer: Option<Normalizer>,
        needs_domain: bool,
    ) -> Self {
        Self {
            resolver: Resolver::new(assume_scheme),
            origins: OriginCache::new(needs_domain),
            normalizer,
            url: Url::default(),
            normalized: String::new(),
        }
    }

    /// Brings its tables into the cache, before many links.
    pub fn prefetch(&mut self) {
        self.origins.prefetch();
    }

    #[inline]
    pub fn move_to(
        &mut self,
        page: Option<&str>,
        base: Option<&str>,
        encoding: Option<&'static Encoding>,
    ) {
        if self.resolver.set_page(page, base, encoding) {
            self.origins.forget();
        }
    }

    #[inline(always)]
    pub fn resolve(&mut self, href: Option<&str>) -> Resolved {
        let Some(href) = href else {
            return Resolved {
                kind: None,
                warnings: Warnings::default(),
                error: Some(UrlError::MissingUrl),
            };
        };
        let resolution = self.resolver.resolve(href, &mut self.url);
        Resolved {
            kind: Some(resolution.kind),
            warnings: resolution.warnings,
            error: resolution.error,
        }
    }

    /// The URL that was last resolved, for a caller that knows a better one.
    pub fn url_mut(&mut self) -> &mut Url {
        &mut self.url
    }

    /// The link that was last resolved; and, if it is valid, where a judge keeps its origin's rules.
    #[inline(always)]
    pub fn describe(&mut self, resolved: Resolved) -> (Link<'_>, Option<&mut OriginRules>) {
        let mut link = Link {
            resolved,
            url: None,
            domain: Domain::default(),
            normalized: None,
            scope: None,
            resolver: &self.resolver,
        };
        if resolved.error.is_some() {
            return (link, None);
        }
        let origin = self.origins.of(&self.url, self.resolver.page());
        (link.url, link.domain, link.scope) = (Some(&self.url), origin.domain, origin.scope);
        if let Some(normalizer) = &self.normalizer {
            link.normalized = Some(normalizer.normalize(&self.url, &mut self.normalized));
        }
        (link, Some(&mut origin.rules))
    }
}

impl Default for LinkProcessor {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for LinkProcessor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("LinkProcessor");
        shown.field("page", &self.resolver.page_url());
        shown.finish_non_exhaustive()
    }
}

impl<'a> Link<'a> {
    /// The URL that a browser would request, with its fragment; or why there is none.
    #[inline]
    pub fn url(&self) -> Result<&'a Url, UrlError> {
        let error = self.resolved.error.unwrap_or(UrlError::InvalidUrl);
        self.url.ok_or(error)
    }

    /// The key by which to tell whether two links name one resource. `None` if there is no URL.
    #[inline]
    pub fn normalized(&self) -> Option<&'a str> {
        self.normalized
    }

    /// The registrable domain by the ICANN suffixes. `None` for an IP address.
    pub fn domain(&self) -> Option<&'a str> {
        self.domain.domain(self.url?.host()?)
    }

    /// Whether the link stays on its page's host or site. `None` if either has no host.
    #[inline]
    pub fn scope(&self) -> Option<Scope> {
        self.scope
    }

    /// The URL's key in Common Crawl's and pywb's indexes. `None` if there is no URL.
    pub fn surt(&self) -> Option<String> {
        let mut key = String::new();
        surt(self.url?, &mut key);
        Some(key)
    }

    /// What is suspect about the link.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> + use<> {
        self.resolved.warnings.iter()
    }

    /// The page, its base and their text.
    #[doc(hidden)]
    #[inline]
    pub fn context(&self) -> &'a Resolver {
        self.resolver
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_follow_the_page() {
        let mut links = LinkProcessor::new()
            .drop_params(["ref_*"])
            .normalize([Step::SortQuery]);
        let href = "http://shop.example.com/a?z=1&ref_x=2&b=3";
        for (page, scope, warnings) in [
            ("http://shop.example.com/", Scope::SameHost, vec![]),
            (
                "https://example.com/",
                Scope::SameSite,
                vec![Warning::Downgrade],
            ),
            ("http://example.org/", Scope::External, vec![]),
        ] {
            links.set_page(page, None);
            let link = links.process(href);
            assert_eq!(link.scope(), Some(scope));
            assert_eq!(link.warnings().collect::<Vec<_>>(), warnings);
            assert_eq!(link.normalized(), Some("http://shop.example.com/a?b=3&z=1"));
            assert_eq!(link.surt().unwrap(), "com,example,shop)/a?b=3&ref_x=2&z=1");
        }
    }

    #[test]
    fn an_invalid_link_has_nothing_of_the_one_before() {
        let mut links = LinkProcessor::new();
        assert!(links.process("https://example.com/").url().is_ok());
        let link = links.process("a.html");
        assert_eq!(link.url(), Err(UrlError::RelativeWithoutBase));
        assert_eq!(
            (link.normalized(), link.domain(), link.surt()),
            (None, None, None)
        );
    }

    #[test]
    fn a_query_is_encoded_in_the_charset_of_its_page() {
        let mut links = LinkProcessor::new();
        links.set_page_with_charset("https://example.com/", Some("/b/"), "latin1");
        let url = links.process("é?é").url().unwrap();
        assert_eq!(url.as_str(), "https://example.com/b/%C3%A9?%E9");
    }
}
