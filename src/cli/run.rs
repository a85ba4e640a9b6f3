//! `crawlsift run`.

use std::{
    collections::BTreeMap,
    io::{IsTerminal, stdin, stdout},
    time::Duration,
};

use clap::Args;

use super::{
    Console, Status,
    console::{BOLD, DIM},
    progress::{above_bar, with_progress},
    report::tell_of_report,
};
use crate::{
    account::{HasSummary, Summary},
    commands::run::Run,
    config::Config,
    engine::{Control, Engine, Event, ToldWarnings, with_json_log},
    error::{Error, Result},
    text::{counted, printable, thousands},
};

const EXAMPLES: &str = "\
Examples:
  crawlsift run links.jsonl.gz --robots robots/ --agent Googlebot -o links.parquet
  crawlsift run inlinks.csv --only invalid -o broken.csv
  crawlsift run access.log --origin https://example.com --robots robots.txt \\
      --agent auto --only disallowed --columns bot,url,time
  crawlsift run 'crawl/*.warc.gz' --dedup --partition-by date -o links/";

/// How many ways of reading the inputs the summary lists.
const LISTED_INPUTS: usize = 5;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct RunCommand {
    /// Files, folders, globs, s3://, gs://, az:// or https:// addresses, or - [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<String>,

    /// A file, a dataset if it ends in /, or - [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<String>,

    /// Also write a web page of findings on the rows; their figures if it ends in .json
    #[arg(long, value_name = "FILE")]
    report: Option<String>,

    #[command(flatten)]
    pub config: Config,
}

impl RunCommand {
    pub fn run(self, console: Console, control: &Control) -> Result<Status> {
        if self.config.listing.inputs_from.is_none() {
            check_has_input(&self.inputs)?;
        }
        super::memory::use_small_pages();
        let output = self.output.as_deref().unwrap_or("-");
        let engine = Engine::without_rules(self.config, control)?;
        let run = Run {
            inputs: &self.inputs,
            output,
            report: self.report.as_deref(),
        };
        if engine.config.follow.follow {
            super::memory::return_at_once();
        }
        if engine.config.scheduler.log_json {
            with_json_log(control, console.quiet, || Ok(run.run(&engine)?.0))?;
            return Ok(Status::Done);
        }
        let told = print_events(console, control);
        // A bar would be drawn through the rows.
        let shows_rows = output == "-" && stdout().is_terminal();
        let bar = Console::new(console.quiet || shows_rows);
        let (summary, findings) = with_progress(bar, control, || run.run(&engine))?;
        console.say(&describe(&summary, output, control.started.elapsed()));
        (told.others_in(&summary).iter()).for_each(|warning| console.warn(warning));
        if let Some((name, findings)) = run.report.zip(findings) {
            tell_of_report(name, findings, console);
        }
        Ok(Status::Done)
    }
}

/// Does `job` with a progress bar, or with `--log-json`. Gives also the warnings that are yet to
/// be printed.
pub(super) fn watched<T: HasSummary>(
    engine: &Engine,
    console: Console,
    job: impl FnOnce() -> Result<T>,
) -> Result<(T, Vec<String>)> {
    let control = &engine.control;
    if engine.config.scheduler.log_json {
        return Ok((with_json_log(control, console.quiet, job)?, Vec::new()));
    }
    let told = print_events(console, control);
    let done = with_progress(console, control, job)?;
    let warnings = told.others_in(done.summary());
    Ok((done, warnings))
}

/// Has warnings and a table's commits printed as they happen.
fn print_events(console: Console, control: &Control) -> ToldWarnings {
    let told = ToldWarnings::default();
    let telling = told.clone();
    control.listen(move |event| match event {
        Event::Warning(warning) => {
            telling.add(&warning);
            above_bar(|| console.warn(&warning));
        }
        Event::Commit { version: None, .. } => {}
        Event::Commit {
            version: Some(version),
            rows,
        } => {
            let rows = counted(rows, "row");
            let line = format!("{DIM}Committed {rows} as version {version}{DIM:#}");
            above_bar(|| console.say(&line));
        }
    });
    told
}

/// With no input named and nothing piped in, the command would seem to hang.
pub(super) fn check_has_input(inputs: &[String]) -> Result<()> {
    if inputs.is_empty() && stdin().is_terminal() {
        return Err(Error::options("there is no input")
            .hint("name a file, pipe records in, or give - to type them"));
    }
    Ok(())
}

/// Passes on a summary's notices and rejects.
pub(super) fn warn_of(summary: &Summary, console: Console) {
    (summary.warnings_in_words()).for_each(|warning| console.warn(&warning));
}

fn describe(summary: &Summary, output: &str, took: Duration) -> String {
    let place = if output == "-" {
        String::new()
    } else {
        format!(" to {}", printable(output))
    };
    let written = counted(summary.rows_written, "row");
    if summary.was_complete {
        let dataset = printable(output);
        return format!("{BOLD}Nothing to do{BOLD:#}: {dataset} is complete, with {written}");
    }
    let (seconds, reading) = (took.as_secs_f64(), describe_reading(summary));
    format!("{BOLD}Wrote {written}{place}{BOLD:#} in {seconds:.2} s{reading}")
}

/// The lines under a job's headline, each after a line feed.
pub(super) fn describe_reading(summary: &Summary) -> String {
    let mut text = String::new();
    let mut line = |label: &str, value: &str| {
        if !value.is_empty() {
            text += &format!("\n  {DIM}{label:<9}{DIM:#}{}", printable(value));
        }
    };
    if let Some((done, all)) = summary.resumed {
        let (done, all) = (thousands(done as u64), counted(all as u64, "unit"));
        line("resumed", &format!("{done} of {all} had been finished"));
    }
    describe_inputs(summary)
        .iter()
        .for_each(|input| line("input", input));
    let named = |counts: &BTreeMap<String, u64>| {
        listed(counts.iter().map(|(name, &count)| (name.as_str(), count)))
    };
    let Summary {
        records_read,
        records_skipped,
        records_rejected,
        rows_made,
        rows_filtered,
        rows_duplicate,
        ..
    } = *summary;
    line(
        "records",
        &listed([
            ("read", records_read),
            ("skipped", records_skipped),
            ("rejected", records_rejected),
        ]),
    );
    if rows_made != summary.rows_written {
        line(
            "rows",
            &listed([
                ("made", rows_made),
                ("filtered", rows_filtered),
                ("duplicate", rows_duplicate),
            ]),
        );
    }
    line("robots", &named(&summary.verdicts));
    line("errors", &named(&summary.errors));
    line("warnings", &named(&summary.warnings));
    text
}

fn listed<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let counts = counts.into_iter().filter(|&(_, count)| count > 0);
    counts
        .map(|(name, count)| format!("{} {name}", thousands(count)))
        .collect::<Vec<_>>()
        .join(", ")
}

/// One line for all the inputs that were read in the same way.
fn describe_inputs(summary: &Summary) -> Vec<String> {
    let mut ways: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for input in &summary.inputs {
        let field = |(role, name): (&String, &String)| {
            if role == name {
                role.clone()
            } else {
                format!("{role}={name}")
            }
        };
        let fields = input
            .fields
            .iter()
            .map(field)
            .collect::<Vec<_>>()
            .join(", ");
        let way = if fields.is_empty() {
            input.format.clone()
        } else {
            format!("{} ({fields})", input.format)
        };
        ways.entry(way).or_default().push(&input.source);
    }
    let mut lines: Vec<String> = (ways.iter().take(LISTED_INPUTS))
        .map(|(way, sources)| match sources.as_slice() {
            ["-"] => format!("standard input: {way}"),
            [source] => format!("{source}: {way}"),
            _ => format!("{}: {way}", counted(sources.len() as u64, "file")),
        })
        .collect();
    if ways.len() > LISTED_INPUTS {
        lines.push("and more, which --summary lists".into());
    }
    lines
}
