//! URLs that wait for their verdicts, so that the rules of many origins can come from memory together.
//!
//! One look-up goes through a chain of tables, and waits for memory at each. Here each table is
//! [prefetched](crate::prefetch) for all the origins before the next.

use std::{ops::Range, sync::Arc};

use super::{
    Judge, Judgement, OriginRules, Policy, RobotsAt,
    matcher::Matcher,
    policy::Asked,
    store::{Origin, Outcome},
};
use crate::{prefetch::prefetch, url::Url};

/// So little waits that it stays in a core's cache, with its rules.
const MOST_URLS: usize = 512;
const MOST_TEXT: usize = 64 << 10;

/// Each URL has a `T`, by which the caller knows it again.
#[derive(Debug)]
pub struct Backlog<T> {
    policy: Arc<Policy>,
    judge: Judge,
    /// The agent's place among the policy's readers.
    reader: usize,
    /// The hosts and the targets.
    text: String,
    origins: Vec<WaitingOrigin>,
    /// How many origins came before those.
    settled: u64,
    urls: Vec<WaitingUrl<T>>,
}

#[derive(Debug)]
struct WaitingOrigin {
    https: bool,
    port: u16,
    host: Range<usize>,
}

#[derive(Debug)]
struct WaitingUrl<T> {
    origin: usize,
    target: Range<usize>,
    label: T,
}

impl<T> Backlog<T> {
    /// `None` if a verdict depends on more than the URL, or if there are no origins to tell apart.
    pub fn new(policy: &Arc<Policy>) -> Option<Self> {
        let (store, Asked::Named(reader)) = (&policy.store, policy.asked[0]) else {
            return None;
        };
        let suits = policy.at != RobotsAt::RowTime && store.lone.is_none();
        (suits && store.origins.len() > 1).then(|| Self {
            policy: Arc::clone(policy),
            judge: Judge::new(Arc::clone(policy)),
            reader,
            text: String::new(),
            origins: Vec::new(),
            settled: 0,
            urls: Vec::new(),
        })
    }

    /// Adds `url` if it is http(s). `rules` are new, or have served only its origin and this backlog.
    #[inline(always)]
    pub fn add(&mut self, rules: &mut OriginRules, url: &Url, label: T) {
        let waiting = (rules.in_backlog).and_then(|number| number.checked_sub(self.settled));
        let origin = waiting.map(|place| place as usize);
        if let Some(origin) = origin.or_else(|| self.add_origin(rules, url)) {
            let target = self.keep(url.target());
            self.urls.push(WaitingUrl {
                origin,
                target,
                label,
            });
        }
    }

    #[inline(never)]
    fn add_origin(&mut self, rules: &mut OriginRules, url: &Url) -> Option<usize> {
        let Origin { https, port, host } = Origin::of(url)?;
        let (host, place) = (self.keep(host), self.origins.len());
        self.origins.push(WaitingOrigin { https, port, host });
        rules.in_backlog = Some(self.settled + place as u64);
        Some(place)
    }

    #[inline(always)]
    fn keep(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.urls.len() >= MOST_URLS || self.text.len() >= MOST_TEXT
    }

    /// Gives `each` the first agent's judgement of every URL, in their order, and forgets them.
    #[inline(never)]
    pub fn settle(&mut self, mut each: impl FnMut(T, Judgement<'_>)) {
        let origins = self.origins.iter().map(|it| Origin {
            https: it.https,
            port: it.port,
            host: &self.text[it.host.clone()],
        });
        self.policy.store.origins.prefetch(origins.clone());
        let outcomes = Vec::from_iter(origins.map(|origin| self.judge.outcome_of(origin)));

        let compiled = &self.policy.readers[self.reader].compiled;
        let slots = Vec::from_iter(outcomes.iter().filter_map(|outcome| match *outcome {
            Outcome::Body(body) => Some(compiled.of(body)),
            _ => None,
        }));
        prefetch(slots.iter().map(|slot| slot.get().is_some().into()));
        let matchers = slots.iter().filter_map(|slot| slot.get());
        prefetch(matchers.map(Matcher::prefetch));

        for url in self.urls.drain(..) {
            let (outcome, target) = (outcomes[url.origin], &self.text.as_bytes()[url.target]);
            each(
                url.label,
                self.judge.judge_target(self.reader, outcome, target),
            );
        }
        self.settled += self.origins.len() as u64;
        self.origins.clear();
        self.text.clear();
    }
}
