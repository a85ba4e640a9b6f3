//! One worker's way to a verdict.

use std::{ops::RangeInclusive, sync::Arc};

use super::{
    Crawler, Judgement, Policy, Verdict, Visitor,
    compiled::Overflow,
    groups::SharedMatchers,
    matcher::{Matcher, Scratch},
    policy::Asked,
    store::{ALWAYS, BodyId, Origin, Outcome},
    unlisted::Unlisted,
};
use crate::url::Url;

/// Which rules speak for one origin on one page, and for rows of which times. A [`Judge`] fills it
/// in when it first needs them.
#[derive(Debug, Clone, Default)]
pub struct OriginRules {
    found: Option<(Outcome, RangeInclusive<i64>)>,
    /// The origin's number among all that a [`Backlog`](super::Backlog) has had.
    pub(super) in_backlog: Option<u64>,
}

/// What a verdict depends on.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub url: &'a Url,
    pub page: Option<&'a Url>,
    /// True even if the row's page is invalid.
    pub has_page: bool,
    /// In microseconds since the Unix epoch.
    pub time: Option<i64>,
    /// Needed only for the agent `auto`.
    pub visitor: Option<&'a Visitor<'a>>,
}

#[derive(Debug)]
pub struct Judge {
    policy: Arc<Policy>,
    overflow: Overflow<(usize, BodyId), Matcher>,
    shared_overflow: Overflow<BodyId, SharedMatchers>,
    unlisted: Unlisted,
    scratch: Scratch,
    /// What each of a file's [`SharedMatchers`] says of the current URL.
    refusals: Vec<bool>,
}

impl Judge {
    pub fn new(policy: Arc<Policy>) -> Self {
        Self {
            policy,
            overflow: Overflow::default(),
            shared_overflow: Overflow::default(),
            unlisted: Unlisted::default(),
            scratch: Scratch::default(),
            refusals: Vec::new(),
        }
    }

    /// The bytes of the compiled files that it holds for itself.
    pub fn size(&self) -> usize {
        self.overflow.bytes + self.shared_overflow.bytes + self.unlisted.bytes
    }

    /// The verdict for the first agent, on a row with no time. `None` if `url` is not http(s), or
    /// if the agent is `auto` and `visitor` is neither a known crawler nor named in the rules.
    pub fn judge(
        &mut self,
        url: &Url,
        page: Option<&Url>,
        has_page: bool,
        visitor: Option<&Visitor>,
    ) -> Option<Judgement<'_>> {
        let request = Request {
            url,
            page,
            has_page,
            time: None,
            visitor,
        };
        self.judge_by(&mut OriginRules::default(), &request)
    }

    /// As [`judge`](Self::judge). `rules` are new, or have served only this origin and page.
    #[inline(always)]
    pub fn judge_by(
        &mut self,
        rules: &mut OriginRules,
        request: &Request,
    ) -> Option<Judgement<'_>> {
        let Asked::Named(reader) = self.policy.asked[0] else {
            return Some(self.judge_visitor(rules, request)?.1);
        };
        let outcome = self.outcome(rules, request)?;
        Some(self.judge_target(reader, outcome, request.url.target().as_bytes()))
    }

    #[inline(always)]
    pub(super) fn judge_target(
        &mut self,
        reader: usize,
        outcome: Outcome,
        target: &[u8],
    ) -> Judgement<'_> {
        let (overflow, scratch) = (&mut self.overflow, &mut self.scratch);
        judge_as(&self.policy, reader, outcome, target, overflow, scratch)
    }

    /// Calls `each` with the name of every agent that may not fetch the URL.
    pub fn disallowed_for(
        &mut self,
        rules: &mut OriginRules,
        request: &Request,
        mut each: impl FnMut(&str),
    ) {
        let mut visitor = None;
        if self.policy.is_auto()
            && let Some((name, judgement)) = self.judge_visitor(rules, request)
            && judgement.verdict == Verdict::Disallowed
        {
            visitor = Some(name.to_owned());
        }
        let Some(&first) = self.policy.named.first() else {
            return visitor.into_iter().for_each(|name| each(&name));
        };
        let Some(outcome) = self.outcome(rules, request) else {
            return;
        };
        let (policy, scratch) = (&*self.policy, &mut self.scratch);
        let target = request.url.target().as_bytes();
        self.refusals.clear();
        let of_agent: &[u32] = match outcome {
            Outcome::Body(body) if policy.named.len() > 1 => {
                let (slot, compile) = (policy.shared.of(body), || policy.compile_shared(body));
                let shared = slot.get().unwrap_or_else(|| {
                    (self.shared_overflow).get_or_compile(body, slot, &policy.room, compile)
                });
                let refuses = |it: &Matcher| !it.allows(target, scratch);
                self.refusals.extend(shared.matchers.iter().map(refuses));
                &shared.of_agent
            }
            // The named agents have one dialect, so with no file they all fare alike.
            _ => {
                let judged = judge_as(policy, first, outcome, target, &mut self.overflow, scratch);
                self.refusals.push(judged.verdict == Verdict::Disallowed);
                &[]
            }
        };
        if visitor.is_none() && !self.refusals.contains(&true) {
            return;
        }
        let mut places = of_agent.iter();
        for asked in &policy.asked {
            match *asked {
                Asked::Auto => visitor.iter().for_each(|name| each(name)),
                Asked::Named(reader) => {
                    if self.refusals[places.next().map_or(0, |&place| place as usize)] {
                        each(policy.readers[reader].agent.name());
                    }
                }
            }
        }
    }

    /// The name that the sender of the request is judged by, and its verdict.
    fn judge_visitor(
        &mut self,
        rules: &mut OriginRules,
        request: &Request,
    ) -> Option<(&str, Judgement<'_>)> {
        let (visitor, target) = (request.visitor?, request.url.target().as_bytes());
        let outcome = match visitor.crawler {
            Some(_) => self.outcome(rules, request)?,
            // A person's request is no reason to warn about the rules of an origin.
            None => self.look_up(request, false)?.0,
        };
        let (policy, scratch) = (&*self.policy, &mut self.scratch);
        if (visitor.has_suffix || visitor.crawler.is_none_or(Crawler::is_tool))
            && let Outcome::Body(body) = outcome
            && let Some((name, matcher)) = self.unlisted.find(policy, body, visitor)
        {
            let dialect = policy.unlisted_dialect();
            let judged = Judgement::new(target, outcome, dialect, scratch, |_| matcher);
            return Some((name, judged));
        }
        let reader = visitor.crawler?.index;
        let name = policy.readers.get(reader)?.agent.name();
        let judged = judge_as(policy, reader, outcome, target, &mut self.overflow, scratch);
        Some((name, judged))
    }

    /// `None` unless the URL is http(s).
    #[inline(always)]
    fn outcome(&self, rules: &mut OriginRules, request: &Request) -> Option<Outcome> {
        match &rules.found {
            Some((outcome, times)) if times.contains(&moment(request.time)) => Some(*outcome),
            _ => Some(rules.found.insert(self.look_up(request, true)?).0),
        }
    }

    /// Also gives the times of the rows for which the outcome is the same.
    fn look_up(&self, request: &Request, is_used: bool) -> Option<(Outcome, RangeInclusive<i64>)> {
        let (origin, page) = (Origin::of(request.url)?, (request.page, request.has_page));
        Some(self.look_up_origin(origin, page, request.time, is_used))
    }

    /// For a row with no page and no time.
    pub(super) fn outcome_of(&self, origin: Origin) -> Outcome {
        self.look_up_origin(origin, (None, false), None, true).0
    }

    #[inline(always)]
    fn look_up_origin(
        &self,
        origin: Origin,
        (page, has_page): (Option<&Url>, bool),
        time: Option<i64>,
        is_used: bool,
    ) -> (Outcome, RangeInclusive<i64>) {
        let policy = &*self.policy;
        let (store, mut times) = (&*policy.store, ALWAYS);
        if store.origins.len() > 0
            && let Some(id) = store.origins.find(origin)
        {
            let (outcome, place);
            (outcome, place, times) = policy.outcome_at(id, moment(time));
            if is_used {
                policy.usage.mark(place, time.is_some());
            }
            if outcome != Outcome::Unresolved {
                return (outcome, times);
            }
        }
        let lone = store.lone_for(origin, page, has_page);
        if lone.is_some() && is_used {
            policy.usage.mark_lone_host(origin.host);
        }
        let file = lone.or(store.fallback.as_ref());
        let outcome = file.map_or(Outcome::Unresolved, |file| Outcome::Body(file.body));
        (outcome, times)
    }
}

/// A row with no time comes before every capture.
#[inline(always)]
fn moment(time: Option<i64>) -> i64 {
    time.unwrap_or(i64::MIN)
}

#[inline(always)]
fn judge_as<'a>(
    policy: &'a Policy,
    reader: usize,
    outcome: Outcome,
    target: &[u8],
    overflow: &'a mut Overflow<(usize, BodyId), Matcher>,
    scratch: &mut Scratch,
) -> Judgement<'a> {
    let rules = &policy.readers[reader];
    Judgement::new(
        target,
        outcome,
        rules.dialect,
        scratch,
        #[inline(always)]
        move |body| {
            let slot = rules.compiled.of(body);
            match slot.get() {
                Some(matcher) => matcher,
                None => overflow.get_or_compile((reader, body), slot, &policy.room, || {
                    policy.compile(reader, body)
                }),
            }
        },
    )
}
