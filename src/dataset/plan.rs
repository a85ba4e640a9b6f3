//! The plan: everything that decides what a dataset holds.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::layout::DATASET_VERSION;
use crate::{
    columns::Selection,
    config::{Choice, Config, FULL_AGENT_NAMES, OutputFormat},
    error::{Error, Result},
    output::Target,
    size::show_size,
    storage::{Source, unique_id},
    text::thousands,
    url::suffix_list_version,
};

/// The option that lists the columns which `--columns all` has gained since the first release.
pub(super) const ALL_ADDS: &str = "all_adds";

/// A file that the job reads.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Input {
    source: String,
    bytes: Option<u64>,
    /// A modification time or an ETag; `None` for a stream.
    version: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub format_version: u32,
    /// The same for the same job, and part of the name of each file that it writes.
    pub job: String,
    /// Differs for each run, so that of two that start together only one can write its plan.
    run: String,
    pub crawlsift_version: String,
    suffix_list: String,
    pub options: Map<String, Value>,
    inputs: Vec<Input>,
    robots: Vec<Input>,
    seen: Vec<Input>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    domains: Vec<Input>,
}

impl Plan {
    pub fn new(
        config: &Config,
        selection: &Selection,
        target: Target,
        files: [&[Source]; 4],
    ) -> Self {
        let dataset = &config.dataset;
        let mut options = config.describe();
        if !dataset.partitions.partition_by.is_empty() {
            let columns = dataset.partitions.partition_by.clone();
            options.insert("partition_by".into(), columns.into());
        }
        options.extend((dataset.partitions.shards).map(|count| ("shards".into(), count.into())));
        let added = Vec::from_iter(selection.implied().iter().map(|column| column.name()));
        options.extend((!added.is_empty()).then(|| (ALL_ADDS.into(), added.into())));
        options.insert("part_size".into(), dataset.part_size().into());
        options.insert("compression".into(), target.codec.to_string().into());
        if target.format != OutputFormat::Parquet {
            options.insert("to".into(), target.format.name().into());
            options.extend((config.output.raw_csv).then(|| ("raw_csv".into(), true.into())));
        }
        let input = |source: &Source| Input {
            source: source.name.clone(),
            bytes: source.size,
            version: source.version.clone(),
        };
        let [inputs, robots, seen, domains] =
            files.map(|sources| sources.iter().map(input).collect());
        let mut plan = Self {
            format_version: DATASET_VERSION,
            job: String::new(),
            run: String::new(),
            crawlsift_version: env!("CARGO_PKG_VERSION").into(),
            suffix_list: suffix_list_version().into(),
            options,
            inputs,
            robots,
            seen,
            domains,
        };
        plan.job = match plan.stream() {
            Some(_) => unique_id(),
            None => format!("{:016x}", xxh3_64(&super::records::to_json(&plan))),
        };
        plan.run = unique_id();
        plan
    }

    /// A file of which nobody can tell whether it has changed.
    fn stream(&self) -> Option<&Input> {
        let files = [&self.inputs, &self.robots, &self.seen, &self.domains];
        files
            .into_iter()
            .flatten()
            .find(|file| file.version.is_none())
    }

    /// Refuses to take the finished job `earlier` for this one. The folders of `--seen` may have
    /// gained files since, as a history does from later nights.
    pub fn check_is_done_by(&self, earlier: &Self) -> Result<()> {
        let (mut plan, seen_then) = (self.clone(), earlier.seen_names());
        plan.seen.retain(|file| seen_then.contains(&*file.source));
        plan.check_asks_the_same(earlier)
    }

    /// Keeps those of `sources` that are among the plan's `--seen` files.
    pub fn retain_seen(&self, sources: &mut Vec<Source>) {
        let names = self.seen_names();
        sources.retain(|source| names.contains(&*source.name));
    }

    fn seen_names(&self) -> HashSet<&str> {
        self.seen.iter().map(|file| &*file.source).collect()
    }

    /// Refuses to take this plan for `earlier`, unless it asks for the same rows.
    fn check_asks_the_same(&self, earlier: &Self) -> Result<()> {
        let difference = option_difference(&earlier.options, &self.options)
            .or_else(|| file_difference("input", &earlier.inputs, &self.inputs))
            .or_else(|| file_difference("--robots file", &earlier.robots, &self.robots))
            .or_else(|| file_difference("--seen file", &earlier.seen, &self.seen))
            .or_else(|| file_difference("domain list", &earlier.domains, &self.domains))
            .or_else(|| {
                let name = &self.stream()?.source;
                Some(format!(
                    "the input {name} has no date or ETag to show that it is the same"
                ))
            });
        difference.map_or(Ok(()), |difference| Err(cannot_resume(&difference)))
    }

    /// Refuses to go on with `earlier` if this crawlsift might make other rows.
    pub fn check_can_continue(&self, earlier: &Self) -> Result<()> {
        self.check_asks_the_same(earlier)?;
        if self.job == earlier.job {
            return Ok(());
        }
        let [then, now] = [earlier, self].map(|plan| {
            format!(
                "{} (suffix list {})",
                plan.crawlsift_version, plan.suffix_list
            )
        });
        Err(cannot_resume(&format!(
            "it was begun by crawlsift {then}, and this is {now}"
        )))
    }
}

fn cannot_resume(difference: &str) -> Error {
    Error::options(format!("cannot resume: {difference}"))
        .hint("repeat the job as it was, write somewhere else, or start again with --overwrite")
}

fn option_difference(then: &Map<String, Value>, now: &Map<String, Value>) -> Option<String> {
    let names = then.keys().chain(now.keys());
    let changed = names.filter(|&name| then.get(name) != now.get(name));
    // Those keys follow from other options, so they are the cause only if none of them has changed.
    let name = changed.min_by_key(|&name| name == FULL_AGENT_NAMES || name == ALL_ADDS)?;
    if name == FULL_AGENT_NAMES {
        return Some("it was begun by a crawlsift that ignored the groups that name its --agent in full, so its verdicts may be wrong".into());
    }
    if name == ALL_ADDS {
        return Some(
            "it was begun by a crawlsift for which --columns all means other columns".into(),
        );
    }
    let [then, now] = [then, now].map(|options| match options.get(name) {
        None => "not given".into(),
        Some(Value::Bool(true)) => "given".into(),
        Some(Value::Number(size)) if name == "part_size" => show_size(size.as_u64().unwrap_or(0)),
        Some(value) => value.to_string(),
    });
    let name = name.replace('_', "-");
    Some(format!(
        "the option --{name} has changed: it was {then}, and is now {now}"
    ))
}

fn file_difference(kind: &str, then: &[Input], now: &[Input]) -> Option<String> {
    fn by_name(files: &[Input]) -> HashMap<&str, &Input> {
        files.iter().map(|file| (&*file.source, file)).collect()
    }
    if then == now {
        return None;
    }
    let (before, after) = (by_name(then), by_name(now));
    let change = |file: &Input| {
        let name = &*file.source;
        let how = match (before.get(name), after.get(name)) {
            (Some(then), Some(now)) if then == now => return None,
            (Some(then), Some(now)) if then.bytes != now.bytes => {
                let [then, now] = [then, now].map(|file| thousands(file.bytes.unwrap_or(0)));
                format!("has changed: it had {then} bytes, and now has {now}")
            }
            (Some(_), Some(_)) => "has changed: its modification time or ETag differs".into(),
            (Some(_), None) => "is no longer among those given".into(),
            (None, _) => "is new".into(),
        };
        Some(format!("the {kind} {name} {how}"))
    };
    let changed = then.iter().chain(now).find_map(change);
    changed.or(Some(format!(
        "the {kind}s are in another order, or one is repeated"
    )))
}
