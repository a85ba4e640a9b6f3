//! From the rules of an origin to the verdict on one URL.

use super::{
    Dialect, Reason, Verdict,
    matcher::{Matcher, Scratch, is_exempt},
    store::{BodyId, Outcome},
};
use crate::url::Url;

/// A verdict and its grounds.
#[derive(Debug, Clone, Copy)]
pub struct Judgement<'a> {
    pub verdict: Verdict,
    /// The line of the deciding rule.
    pub line: Option<u32>,
    /// `None` when the verdict is unknown.
    pub reason: Option<Reason>,
    /// Seconds.
    pub crawl_delay: Option<f64>,
    matcher: Option<&'a Matcher>,
}

impl<'a> Judgement<'a> {
    /// Judges a URL's `target` by what came of asking its origin. `compiled` gives a file's rules.
    #[inline(always)]
    pub(super) fn new(
        target: &[u8],
        outcome: Outcome,
        dialect: Dialect,
        scratch: &mut Scratch,
        compiled: impl FnOnce(BodyId) -> &'a Matcher,
    ) -> Self {
        let is_exempt = is_exempt(target, dialect);
        let body = match outcome {
            Outcome::Body(body) => body,
            Outcome::Unresolved => return Self::without_rule(Verdict::Unknown, None),
            _ => {
                let (verdict, reason) = match outcome.closes_site(dialect.heeds_429()) {
                    true if is_exempt => (Verdict::Allowed, Reason::RobotsTxt),
                    true => (Verdict::Disallowed, Reason::Unreachable),
                    false => (Verdict::Allowed, Reason::Unavailable),
                };
                return Self::without_rule(verdict, Some(reason));
            }
        };
        let matcher = compiled(body);
        let (hit, reason) = match matcher.decide(target, scratch) {
            _ if is_exempt => (None, Reason::RobotsTxt),
            None => (None, Reason::NoMatch),
            hit => (hit, Reason::Rule),
        };
        Self {
            verdict: match hit {
                Some(hit) if !hit.allow => Verdict::Disallowed,
                _ => Verdict::Allowed,
            },
            line: hit.map(|hit| hit.line),
            reason: Some(reason),
            crawl_delay: matcher.crawl_delay,
            matcher: Some(matcher),
        }
    }

    /// The deciding rule, as in `Disallow: /a`.
    pub fn rule(&self) -> Option<&'a str> {
        self.matcher?.rule(self.line?)
    }

    /// What the agent's groups say of `url` in `Content-Signal` and `Content-Usage`.
    pub fn content_signal<'s>(&self, url: &Url, buffer: &'s mut String) -> Option<&'s str> {
        buffer.clear();
        self.matcher?.write_signal(url.target().as_bytes(), buffer);
        Some(buffer.as_str()).filter(|signal| !signal.is_empty())
    }

    /// Why, for people: `line 2: Disallow: /a`, `no rule matches`.
    pub fn grounds(&self) -> String {
        let words = match (self.line.zip(self.rule()), self.reason) {
            (Some((line, rule)), _) => return format!("line {line}: {rule}"),
            (_, Some(Reason::Rule | Reason::NoMatch)) => "no rule matches",
            (_, Some(Reason::RobotsTxt)) => "robots.txt itself is always allowed",
            (_, Some(Reason::Unavailable)) => "the site has no robots.txt",
            (_, Some(Reason::Unreachable)) => "its robots.txt was unreachable",
            (_, None) => "no rules for this origin",
        };
        words.to_owned()
    }

    #[inline]
    fn without_rule(verdict: Verdict, reason: Option<Reason>) -> Self {
        Self {
            verdict,
            line: None,
            reason,
            crawl_delay: None,
            matcher: None,
        }
    }
}
