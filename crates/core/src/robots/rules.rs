//! The rules of many origins, for a crawler that adds to them as it goes.

use std::{
    cell::OnceCell,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

use foldhash::HashMap;

use super::{
    Dialect, Judgement, Reason, Store, StoreBuilder, Verdict,
    agent::Agent,
    matcher::{Matcher, Scratch},
    parse::sitemaps,
    store::{BodyId, Origin, Outcome},
};
use crate::{
    error::{Error, Result},
    url::Url,
};

/// Past this many bytes of compiled files, all are dropped and compiled again as needed.
const COMPILED_BYTES: usize = 128 << 20;

/// The robots.txt files of many origins. Clones share them, and any thread can add or ask.
///
/// Equal files are held once, and a file is compiled once for each agent.
///
/// ```
/// use crawlsift_core::{Rules, Url, Verdict};
///
/// let rules = Rules::new();
/// let url: Url = "https://example.com/cart".parse()?;
/// assert_eq!(rules.judge(&url, "MyBot")?.verdict, Verdict::Unknown);
///
/// rules.add("https://example.com", 200, "User-agent: *\nCrawl-delay: 2\nDisallow: /cart")?;
/// let decision = rules.judge(&url, "MyBot")?;
/// assert_eq!((decision.verdict, decision.line), (Verdict::Disallowed, Some(3)));
/// assert_eq!(decision.crawl_delay, Some(2.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Rules {
    shared: Arc<Shared>,
    dialect: Option<Dialect>,
}

/// `files` is always locked first, so that the ids in `compiled` are those of `files`.
#[derive(Debug, Default)]
struct Shared {
    files: RwLock<StoreBuilder>,
    compiled: RwLock<Compiled>,
}

type Matchers = HashMap<(Option<Dialect>, BodyId), Arc<Matcher>>;

#[derive(Debug, Default)]
struct Compiled {
    by_agent: HashMap<String, Matchers>,
    bytes: usize,
}

/// The verdict on one URL, and its grounds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// Whether the URL may be fetched.
    pub verdict: Verdict,
    /// What the verdict rests on; `None` if it is unknown.
    pub reason: Option<Reason>,
    /// The line of the deciding rule, from 1.
    pub line: Option<u32>,
    /// The deciding rule, as in `Disallow: /cart`.
    pub rule: Option<String>,
    /// The agent's `Crawl-delay`, in seconds.
    pub crawl_delay: Option<f64>,
}

impl Rules {
    /// Rules of no origin yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same shared files, read as `dialect` reads them.
    #[must_use]
    pub fn with_dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Sets what `origin` answered for `/robots.txt`, once its redirects were followed.
    ///
    /// `origin` may be any http(s) URL of that scheme, host and port. `body` counts only with a
    /// status of 2xx. A 4xx allows every URL and a 5xx none; 429 depends on the dialect.
    pub fn add(&self, origin: impl AsRef<str>, status: u16, body: impl AsRef<[u8]>) -> Result<()> {
        self.replace(origin.as_ref(), Some(status), body.as_ref())
    }

    /// Notes that `origin` did not answer, which allows no URL there.
    pub fn add_unreachable(&self, origin: impl AsRef<str>) -> Result<()> {
        self.replace(origin.as_ref(), None, b"")
    }

    /// Whether `agent` may fetch `url`, and why. With no rules for its origin, that is unknown.
    ///
    /// `agent` is a product token, a known crawler's User-Agent header, or `*`.
    ///
    /// # Errors
    ///
    /// If `url` is not http(s), or `agent` is empty.
    pub fn judge(&self, url: &Url, agent: &str) -> Result<Decision> {
        let origin = Origin::of(url).ok_or_else(|| {
            Error::input(format!(
                "robots.txt does not apply to a {}: URL",
                url.scheme()
            ))
        })?;
        let (files, agent, held) = (self.files(), Agent::parse(agent)?, OnceCell::new());
        let (store, dialect) = (files.store(), self.dialect.unwrap_or_default());
        let outcome = store.outcome_for(origin);
        let target = url.target().as_bytes();
        let judged = Judgement::new(target, outcome, dialect, &mut Scratch::default(), |body| {
            held.get_or_init(|| self.compiled(store, body, &agent))
        });
        Ok(Decision {
            verdict: judged.verdict,
            reason: judged.reason,
            line: judged.line,
            rule: judged.rule().map(String::from),
            crawl_delay: judged.crawl_delay,
        })
    }

    /// The `Sitemap` lines of the robots.txt for `url`, as they are written.
    pub fn sitemaps(&self, url: &Url) -> Vec<String> {
        let (files, dialect) = (self.files(), self.dialect.unwrap_or_default());
        match Origin::of(url).map(|origin| files.store().outcome_for(origin)) {
            Some(Outcome::Body(body)) => sitemaps(&files.store().bodies.get(body), dialect),
            _ => Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn from_store(store: Store) -> Self {
        let shared = Shared {
            files: StoreBuilder::from_store(store).into(),
            compiled: RwLock::default(),
        };
        Self {
            shared: shared.into(),
            dialect: None,
        }
    }

    /// A copy of the files as they are now, and the dialect.
    #[doc(hidden)]
    pub fn snapshot(&self) -> (Store, Option<Dialect>) {
        (self.files().store().clone(), self.dialect)
    }

    fn files(&self) -> RwLockReadGuard<'_, StoreBuilder> {
        self.shared
            .files
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn replace(&self, origin: &str, status: Option<u16>, body: &[u8]) -> Result<()> {
        let Shared { files, compiled } = &*self.shared;
        let mut files = files.write().unwrap_or_else(PoisonError::into_inner);
        let added = files.replace(origin, status, body);
        // A crawler that fetches changing files again and again must not grow without end.
        let store = files.store();
        if store.bodies.len() > 2 * (store.origins.len() + store.history.len()) + 16 {
            files.drop_unused_bodies();
            *compiled.write().unwrap_or_else(PoisonError::into_inner) = Compiled::default();
        }
        added
    }

    fn compiled(&self, store: &Store, body: BodyId, agent: &Agent) -> Arc<Matcher> {
        let name = agent.name();
        let (lock, key) = (&self.shared.compiled, (self.dialect, body));
        let compiled = lock.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(matcher) = compiled.by_agent.get(name).and_then(|it| it.get(&key)) {
            return Arc::clone(matcher);
        }
        drop(compiled);

        let text = store.bodies.get(body);
        let (agent, dialect) = agent.clone().reading(self.dialect);
        let matcher = Arc::new(Matcher::new(&agent.select(&text, dialect), dialect));
        let mut compiled = lock.write().unwrap_or_else(PoisonError::into_inner);
        if compiled.bytes > COMPILED_BYTES {
            *compiled = Compiled::default();
        }
        compiled.bytes += matcher.size() + name.len();
        let of_agent = compiled.by_agent.entry(name.into()).or_default();
        of_agent.insert(key, Arc::clone(&matcher));
        matcher
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(rules: &Rules, url: &str) -> Verdict {
        rules
            .judge(&url.parse().unwrap(), "MyBot/1.0")
            .unwrap()
            .verdict
    }

    #[test]
    fn each_answer_replaces_the_last() {
        let (rules, url) = (Rules::new(), "https://a.test/x");
        let by_the_standard = rules.clone().with_dialect(Dialect::Rfc9309);
        for (status, googles, standard) in [
            (200, Verdict::Disallowed, Verdict::Disallowed),
            (404, Verdict::Allowed, Verdict::Allowed),
            (429, Verdict::Disallowed, Verdict::Allowed),
            (503, Verdict::Disallowed, Verdict::Disallowed),
            (301, Verdict::Unknown, Verdict::Unknown),
        ] {
            rules
                .add(url, status, "User-agent: mybot\nDisallow: /x")
                .unwrap();
            assert_eq!(
                (verdict(&rules, url), verdict(&by_the_standard, url)),
                (googles, standard)
            );
            assert_eq!(verdict(&rules, "http://a.test/x"), Verdict::Unknown);
        }
        rules.add_unreachable(url).unwrap();
        assert_eq!(verdict(&rules, url), Verdict::Disallowed);
        assert!(rules.add("a.test", 200, "").is_err());
        assert!(
            rules
                .judge(&"mailto:a@a.test".parse().unwrap(), "*")
                .is_err()
        );
        assert!(rules.judge(&url.parse().unwrap(), "").is_err());
    }

    #[test]
    fn grounds_and_sitemaps_are_given() {
        let (rules, url) = (Rules::new(), "https://a.test/x/y".parse().unwrap());
        let text = "Sitemap: https://a.test/1.xml\nUser-agent: *\nDisallow: /x\nallow: /x/y # ok\nsitemap: /2";
        rules.add(&url, 200, text).unwrap();
        let decision = rules.judge(&url, "*").unwrap();
        assert_eq!(
            (decision.line, decision.rule.as_deref()),
            (Some(4), Some("Allow: /x/y"))
        );
        assert_eq!(rules.sitemaps(&url), ["https://a.test/1.xml", "/2"]);
    }

    #[test]
    fn threads_that_keep_replacing_files_see_their_own_and_use_bounded_memory() {
        let rules = Rules::new();
        std::thread::scope(|scope| {
            for site in 0..4 {
                let rules = rules.clone();
                scope.spawn(move || {
                    for version in 0..200 {
                        let url = |version| format!("https://{site}.test/{site}/{version}/");
                        let text = format!("User-agent: *\nDisallow: /{site}/{version}/");
                        rules.add(url(0), 200, text).unwrap();
                        assert_eq!(verdict(&rules, &url(version)), Verdict::Disallowed);
                        assert_eq!(verdict(&rules, &url(version - 1)), Verdict::Allowed);
                    }
                });
            }
        });
        assert!(rules.files().store().bodies.len() <= 24);
    }
}
