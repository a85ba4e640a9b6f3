//! `crawlsift robots agents`.

use std::slice;

use clap::Args;
use serde_json::json;

use super::printer::{Printer, json_line};
use crate::{
    cli::{
        Console, Status,
        console::{BOLD, DIM, GREEN, RED, YELLOW},
    },
    config::StorageOptions,
    engine::{Control, rules, visitors::load_crawlers},
    error::{Error, Result},
    robots::{Access, AgentAccess, BotKind, Dialect, access_of_all, lint::Sites},
    storage::Storage,
    text::{printable, thousands},
};

const EXAMPLES: &str = "\
Examples:
  crawlsift robots agents robots.txt --kind ai
  crawlsift robots agents snapshot.jsonl.gz --kind ai_training --json";

/// Longer names push the rest of their line to the right.
const AGENT_WIDTH: usize = 28;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct AgentsCommand {
    /// A robots.txt, ORIGIN=FILE, a folder of HOST.txt, a snapshot, a WARC, or -
    #[arg(value_name = "SRC")]
    source: String,

    /// Only crawlers of this bot_kind; ai is the three AI kinds; may repeat
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', value_parser = parse_kind)]
    kind: Vec<Kinds>,

    /// Add the crawlers of this CSV file to the known ones; may repeat
    #[arg(long, value_name = "FILE")]
    crawlers: Vec<String>,

    /// Whose reading of robots.txt to follow [default: each crawler's own]
    #[arg(long, value_name = "DIALECT")]
    dialect: Option<Dialect>,

    /// Print a line of JSON for each crawler
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    storage: StorageOptions,
}

#[derive(Clone, Copy)]
enum Kinds {
    Ai,
    One(BotKind),
}

fn parse_kind(name: &str) -> Result<Kinds, String> {
    let ai = name.trim().eq_ignore_ascii_case("ai").then_some(Kinds::Ai);
    (ai.or(BotKind::from_name(name).map(Kinds::One)))
        .ok_or_else(|| format!("expected one of ai, {}", BotKind::names()))
}

impl AgentsCommand {
    pub fn run(self, console: Console, control: &Control) -> Result<Status> {
        let storage = Storage::new(&self.storage, control.cancel.clone());
        let (crawlers, _) = load_crawlers(&self.crawlers, &storage)?;
        let (store, _) = rules::load(slice::from_ref(&self.source), &storage)?;
        let sites = Sites::new(&store);
        let has_several = sites.with_answers().nth(1).is_some();
        let (mut printer, mut counts) = (Printer::default(), [0; 3]);
        for subject in sites.with_answers() {
            if control.cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
            if has_several && !self.json {
                printer.line(&format!("{BOLD}{}{BOLD:#}", printable(&subject.name)))?;
            }
            let file = subject.origin.is_none().then_some(&subject.name);
            let mut all = access_of_all(&subject.body, &crawlers, self.dialect);
            all.retain(|it| self.wants(it.kind()));
            for mut one in all {
                one.group = one.group.filter(|_| subject.in_place_of_file.is_none());
                if subject.is_throttled && !one.dialect.heeds_429() {
                    one.access = Access::Open;
                }
                counts[one.access as usize] += 1;
                printer.line(&match self.json {
                    true => as_json(&one, subject.origin.as_ref(), file),
                    false => as_text(&one, subject.in_place_of_file),
                })?;
            }
        }
        printer.flush()?;
        store.notes().for_each(|note| console.warn(note));
        let [open, partly, blocked] = counts.map(thousands);
        console.say(&format!("{open} open, {partly} partly, {blocked} blocked"));
        Ok(Status::Done)
    }

    fn wants(&self, kind: BotKind) -> bool {
        let covers = |kinds: &Kinds| match *kinds {
            Kinds::Ai => kind.is_ai(),
            Kinds::One(one) => one == kind,
        };
        self.kind.is_empty() || self.kind.iter().any(covers)
    }
}

fn as_json(one: &AgentAccess, origin: Option<&String>, file: Option<&String>) -> String {
    json_line(&json!({
        "origin": origin,
        "file": file,
        "agent": one.agent,
        "kind": one.kind().name(),
        "operator": one.crawler.and_then(|it| it.operator.as_ref()),
        "access": one.access.name(),
        "group": one.group.as_ref().map(|(value, _)| value),
        "line": one.group.as_ref().map(|(_, line)| line),
        "may_ignore_rules": one.crawler.is_some_and(|it| it.may_ignore_rules),
    }))
}

fn as_text(one: &AgentAccess, in_place_of_file: Option<&str>) -> String {
    let style = match one.access {
        Access::Open => GREEN,
        Access::Partly => YELLOW,
        Access::Blocked => RED,
    };
    let mut grounds = match &one.group {
        Some((value, line)) => format!("line {line}: {}", printable(value)),
        None => in_place_of_file.unwrap_or("no group applies").into(),
    };
    if one.access != Access::Open && one.crawler.is_some_and(|it| it.may_ignore_rules) {
        grounds += "; may ignore it";
    }
    format!(
        "{style}{:<7}{style:#}  {:<AGENT_WIDTH$}  {:<12}  {DIM}{grounds}{DIM:#}",
        one.access.name(),
        printable(one.agent),
        one.kind().name(),
    )
}
