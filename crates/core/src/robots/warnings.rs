//! What the user should know about the verdicts of a run.

use std::sync::OnceLock;

use super::{
    MAX_BODY, Policy, RobotsAt,
    policy::AgentRules,
    store::{BodyId, Outcome},
};
use crate::text::thousands;

impl Policy {
    /// About the verdicts given so far.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = [&self.store.notes[..], &self.notes].concat();
        self.warn_of_answers(&mut warnings);
        if self.at == RobotsAt::RowTime {
            self.warn_of_times(&mut warnings);
        }
        let lone_hosts = self.usage.lone_hosts.each_ref().map(OnceLock::get);
        if let (Some(lone), [Some(first), Some(second)]) = (&self.store.lone, lone_hosts) {
            warnings.push(format!(
                "{name} judged more than one host ({first}, {second}), but a robots.txt belongs to \
                 one origin; to say which, write --robots https://{first}={name}",
                name = lone.name
            ));
        }
        let is_used = |reader: &AgentRules| reader.compiled.is_used() || self.shared.is_used();
        let named = self.named.iter().map(|&reader| &self.readers[reader]);
        let auto = &self.readers[..self.readers.len() - self.named.len()];
        let auto = auto.iter().filter(|reader| reader.compiled.is_used());
        warnings.extend((auto.chain(named.filter(|it| is_used(it)))).flat_map(of_agent));
        warnings
    }

    fn warn_of_answers(&self, warnings: &mut Vec<String>) {
        let store = &*self.store;
        let mut readers = self.readers.iter();
        let heeds_429 =
            readers.any(|it| it.dialect.heeds_429() && (!self.is_auto() || it.compiled.is_used()));
        let latest = (self.usage.origins()).map(|id| (id, store.origins.outcome(id)));
        let captures = self.usage.captures().map(|at| store.history.get(at));
        let used = Vec::from_iter(latest.chain(captures.map(|it| (it.origin, it.outcome))));
        let origins = |test: &dyn Fn(Outcome) -> bool| {
            let mut ids = Vec::from_iter(used.iter().filter(|it| test(it.1)).map(|it| it.0));
            ids.dedup();
            Vec::from_iter(ids.iter().map(|&id| store.origins.get(id).0.to_string()))
        };
        let files = |test: &dyn Fn(BodyId) -> bool| {
            let mut names = origins(&|outcome| matches!(outcome, Outcome::Body(it) if test(it)));
            let files = store.lone.iter().chain(&store.fallback);
            names.extend(files.filter(|it| test(it.body)).map(|it| it.name.clone()));
            names
        };
        let limit = thousands(MAX_BODY as u64);
        for (names, noun, problem) in [
            (
                origins(&|it| it.closes_site(heeds_429)),
                "origin",
                "unreachable, so every URL there is disallowed",
            ),
            (
                origins(&|outcome| outcome == Outcome::Unresolved),
                "robots.txt file",
                "behind a redirect whose target is not at hand",
            ),
            (
                files(&|body| store.bodies.is_too_long(body)),
                "robots.txt file",
                &format!("over {limit} bytes; the rest is ignored"),
            ),
            (
                files(&|body| !store.bodies.is_utf8(body)),
                "robots.txt file",
                "not UTF-8, so crawlers misread any rule that is not plain ASCII; \
                 `robots lint` shows which",
            ),
        ] {
            warnings.extend(about(&names, noun, problem));
        }
    }

    fn warn_of_times(&self, warnings: &mut Vec<String>) {
        let store = &*self.store;
        if store.history.len() == 0 {
            return warnings.push(
                "--robots-at row-time did nothing: only a WARC, or a snapshot with `time`, says \
                 when its rules were captured"
                    .into(),
            );
        }
        let undated = (self.usage.origins()).map(|id| store.origins.get(id).0.to_string());
        let problem = "judged by rules that have no time, whatever the row's own";
        warnings.extend(about(&Vec::from_iter(undated), "origin", problem));
        for (is_met, rows) in [
            (&self.usage.has_undated_row, "have no time"),
            (&self.usage.has_early_row, "are older than every capture"),
        ] {
            warnings.extend(is_met.get().map(|()| {
                format!("some rows {rows}, so --robots-at row-time found no robots.txt for them")
            }));
        }
    }
}

fn about(names: &[String], noun: &str, problem: &str) -> Option<String> {
    names.first().map(|first| match names.len() {
        1 => format!("1 {noun} ({first}) is {problem}"),
        count => format!(
            "{} {noun}s ({first} and others) are {problem}",
            thousands(count as u64)
        ),
    })
}

fn of_agent(reader: &AgentRules) -> impl Iterator<Item = String> {
    let (name, dialect) = (reader.agent.name(), reader.dialect);
    let irregular = !reader.agent.reads_full_names(dialect) && reader.agent.has_irregular_name();
    let irregular = irregular.then(|| {
        format!(
            "no group can name {name} in the {dialect} dialect, which reads only the letters, - and _ \
             at the start of a User-agent line; with no --dialect, or with --dialect rfc9309, the \
             whole name is read"
        )
    });
    let real = reader.differs_from_real.get().and(reader.real.as_ref());
    let differs = real.map(|real| {
        let behaviour = match &real.falls_back_on[..] {
            [] => "ignores the * group".to_owned(),
            tokens => format!("takes the {} group when none names it", tokens.join(" or ")),
        };
        let remedy = real.falls_back_on.first();
        let remedy = remedy.map_or(String::new(), |token| format!("--agent {token}, or "));
        format!(
            "the real {name} {behaviour}, so it would follow other rules than were applied here; \
             see {remedy}--agent auto for access logs"
        )
    });
    irregular.into_iter().chain(differs)
}
