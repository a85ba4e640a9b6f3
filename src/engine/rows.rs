//! One row, from what the input said to its columns: resolve, judge, normalize, filter.

use std::sync::Arc;

use arrow::{array::RecordBatch, compute::filter_record_batch};
use crawlsift_core::link::{LinkProcessor, Resolved};

use super::{
    domain_list::DomainFilter,
    mapper::{ChunkRows, CollectedRow, Collector, Form, NewCollector, wrong_form},
    redaction,
    setup::{Engine, Needs},
    visitors::VisitorLookup,
};
use crate::{
    account::Tally,
    columns::{BatchBuilder, Column, Facts, Selection},
    config::AnyOf,
    error::{Error, Result},
    filter::{Condition, is_followable},
    input::{PriorOutputFields, Row, Value},
    robots::{Backlog, Judge, Request},
    url::{Domain, Domains, RefKind, Url, UrlError, Warning, Warnings},
};

/// A worker's state for making rows. Its caches last from chunk to chunk.
pub(super) struct RowMaker {
    batch: BatchBuilder,
    /// Whether `batch` gives a numbered one.
    numbers: bool,
    /// If set, it takes the rows in place of the batch.
    collecting: Option<Collecting>,
    needs: Needs,
    only: Vec<AnyOf>,
    domains: Option<DomainFilter>,
    condition: Option<Box<Where>>,
    /// `None` unless `page_domain` is needed.
    page_domains: Option<Domains>,
    default_page: Option<String>,
    origin: Option<String>,
    redacts: bool,
    links: LinkProcessor,
    judge: Option<Judge>,
    /// If set, it judges in place of `judge`. A URL's label is its row, if that stays in the batch.
    backlog: Option<Backlog<Option<usize>>>,
    /// Room for the names of `disallowed_for`. It never shrinks, so that a row allocates nothing.
    refused: Vec<String>,
    visitors: VisitorLookup,
}

/// `--where`. The batch has its columns too, and loses them with the rows that fail.
struct Where {
    condition: Condition,
    computed: Selection,
    output: Engine,
}

impl Where {
    fn apply(&self, batch: RecordBatch, tally: &mut Tally) -> Result<Option<RecordBatch>> {
        let passes = self.condition.evaluate(&batch, &self.computed)?;
        let rows = filter_record_batch(&self.output.narrowed(batch)?, &passes);
        let rows = rows.map_err(Error::internal)?;
        tally.rows_filtered += (passes.len() - rows.num_rows()) as u64;
        Ok((rows.num_rows() > 0).then_some(rows))
    }
}

struct Collecting {
    new: NewCollector,
    /// `None` until a row comes.
    current: Option<Box<dyn Collector>>,
}

impl RowMaker {
    pub fn new(output: &Engine, form: &Form) -> Self {
        let engine = &output.with_columns_of_condition();
        let condition = engine.condition.as_deref().map(|condition| Where {
            condition: condition.clone(),
            computed: engine.selection.clone(),
            output: output.clone(),
        });
        let needs = engine.needs();
        let can_wait = !needs.whole_judgement && !matches!(form, Form::Collected(_));
        let backlog = engine
            .policy
            .as_ref()
            .filter(|_| can_wait)
            .and_then(Backlog::new);
        let numbers = matches!(form, Form::Numbered) && condition.is_none();
        Self {
            batch: BatchBuilder::with(&engine.selection, engine.schema.clone(), numbers),
            numbers,
            collecting: match form {
                Form::Collected(new) => Some(Collecting {
                    new: Arc::clone(new),
                    current: None,
                }),
                _ => None,
            },
            needs,
            only: engine.config.rows.only.clone(),
            domains: engine.domain_lists.clone().map(DomainFilter::new),
            condition: condition.map(Box::new),
            page_domains: (engine.selection.has(Column::PageDomain)).then(Domains::default),
            default_page: engine.input.page.clone(),
            origin: engine.input.origin.clone(),
            redacts: engine.config.rows.redact_credentials,
            links: LinkProcessor::with(
                engine.input.assume_scheme.as_deref(),
                needs.normalized.then(|| engine.normalizer.clone()),
                needs.domain,
            ),
            judge: engine
                .policy
                .as_ref()
                .filter(|_| backlog.is_none())
                .map(|policy| Judge::new(Arc::clone(policy))),
            backlog,
            refused: Vec::new(),
            visitors: VisitorLookup::new(
                engine.visitors.clone().unwrap_or_default(),
                &engine.config.visitors.trusted_proxy,
            ),
        }
    }

    /// Brings its tables back into the processor's cache, from which the last chunk has pushed them.
    pub fn begin_chunk(&mut self) {
        self.links.prefetch();
        self.visitors.prefetch();
    }

    /// About how many bytes the rows since the last [`finish`](Self::finish) take.
    pub fn size(&self) -> usize {
        let collector = self.collecting.as_ref().and_then(|it| it.current.as_ref());
        collector.map_or_else(|| self.batch.size(), |collector| collector.size())
    }

    /// The rows so far, if there are any.
    pub fn finish(&mut self, tally: &mut Tally) -> Result<Option<ChunkRows>> {
        self.settle_backlog(tally);
        if self.numbers {
            return Ok(self.batch.finish_numbered().map(ChunkRows::Numbered));
        }
        Ok(
            match (&mut self.collecting, self.batch.finish()?, &self.condition) {
                (Some(_), _, Some(_)) => return Err(wrong_form()),
                (Some(collecting), ..) => collecting.current.take().map(ChunkRows::Collected),
                (None, Some(batch), Some(condition)) => {
                    condition.apply(batch, tally)?.map(ChunkRows::Batch)
                }
                (None, batch, _) => batch.map(ChunkRows::Batch),
            },
        )
    }

    fn settle_backlog(&mut self, tally: &mut Tally) {
        if let Some(backlog) = &mut self.backlog {
            backlog.settle(|row, judgement| {
                tally.verdicts[judgement.verdict as usize] += 1;
                if let Some(row) = row {
                    self.batch.set_judgement(row, &judgement);
                }
            });
        }
    }

    /// Moves to the page of `row`.
    #[inline]
    pub fn set_page(&mut self, row: &Row<'_>) {
        let page = row.page.or(self.default_page.as_deref());
        self.links.move_to(page, row.base, row.encoding);
    }

    /// Adds `row`, whose page has been set, to the batch unless it is filtered out. Gives about
    /// how many bytes of text that added.
    #[inline(always)]
    pub fn make(&mut self, row: &Row<'_>, source: &str, tally: &mut Tally) -> usize {
        if self.backlog.as_ref().is_some_and(Backlog::is_full) {
            self.settle_backlog(tally);
        }
        let behind_proxies = self.visitors.behind_proxies(row);
        let row = behind_proxies.as_ref().unwrap_or(row);
        if self.needs.client {
            VisitorLookup::count_client(row, tally);
            tally.clients.are_verified = self.needs.verified;
        }
        let resolved = match row.earlier {
            None if self.origin.is_some() && row.page.is_none() && is_path(row.href) => {
                self.resolve_target(row.href)
            }
            None => self.links.resolve(row.href),
            Some(earlier) => self.resolve_again(row.href, earlier),
        };
        let named = self.needs.bot.then(|| self.visitors.sender(row));
        let sender = named.unwrap_or_default();
        let visitor = || self.visitors.visitor(row, named?);
        let (crawler, bot_verified) = self.visitors.claim(row, sender);
        let (link, mut rules) = self.links.describe(resolved);
        let (url, scope, context) = (link.url, link.scope(), link.context());
        let (page, page_url) = (context.page(), context.page_url());

        let (mut judgement, mut refused) = (None, 0);
        if let (Some(url), Some(rules), Some(judge)) = (url, &mut rules, &mut self.judge) {
            let visitor = visitor();
            let request = Request {
                url,
                page,
                has_page: page_url.is_some(),
                time: row.time,
                visitor: visitor.as_ref(),
            };
            if self.needs.disallowed_for {
                judge.disallowed_for(rules, &request, |agent| {
                    match self.refused.get_mut(refused) {
                        Some(name) => agent.clone_into(name),
                        None => self.refused.push(agent.into()),
                    }
                    refused += 1;
                });
            }
            judgement = judge.judge_by(rules, &request);
            if judgement.is_none() && url.is_http() {
                tally.bots_unjudged += u64::from(visitor.is_some_and(|it| it.kind.is_some()));
            }
        }
        let earlier_place = row
            .earlier
            .and_then(|earlier| earlier.source.zip(earlier.line));
        let (source, line) = earlier_place.unwrap_or((source, row.line.cast_signed()));
        let facts = Facts {
            row,
            source,
            line,
            ordinal: tally.rows_made,
            page_url,
            page,
            page_domain: match (&mut self.page_domains, page) {
                (Some(domains), Some(page)) => domains.of(page),
                _ => Domain::default(),
            },
            base: context.base(),
            url,
            normalized: link.normalized(),
            domain: link.domain,
            kind: resolved.kind,
            scope,
            warnings: resolved.warnings,
            error: resolved.error,
            judgement: judgement.as_ref(),
            disallowed_for: judgement.as_ref().map(|_| &self.refused[..refused]),
            user_agent_key: named.map(|sender| sender.key),
            bot: crawler,
            bot_kind: sender.identity.kind,
            bot_verified,
        };

        count(&facts, tally);
        let stays = self.only.iter().all(|only| {
            only.passes(
                url.is_some(),
                judgement.map(|it| it.verdict),
                scope,
                crawler.is_some(),
                || url.is_some_and(|url| is_followable(url, row)),
            )
        }) && (self.domains.as_mut()).is_none_or(|it| it.passes(facts.host()));
        if let (Some(url), Some(rules), Some(backlog)) = (url, rules, &mut self.backlog) {
            backlog.add(rules, url, stays.then(|| self.batch.rows()));
        }
        if !stays {
            tally.rows_filtered += 1;
            return 0;
        }
        let mut unreadable = |position: usize| tally.kept[position].1 += 1;
        if let Some(Collecting { new, current }) = &mut self.collecting {
            let visitor = visitor();
            let row = CollectedRow {
                facts: &facts,
                page,
                visitor: visitor.as_ref(),
            };
            current.get_or_insert_with(&**new).add(&row);
            let resolved = url.map_or(0, |url| url.as_str().len()) + page_url.map_or(0, str::len);
            resolved + facts.row.text_size()
        } else if self.redacts {
            redaction::without_credentials(&facts, &mut |it| self.batch.push(it, &mut unreadable))
        } else {
            self.batch.push(&facts, unreadable)
        }
    }

    /// With `--origin`, a path that has no page is a request's target, as in a log saved as CSV.
    #[inline(never)]
    fn resolve_target(&mut self, href: Option<&str>) -> Resolved {
        let target = href.filter(|_| self.default_page.is_none());
        let whole =
            (self.origin.as_deref().zip(target)).map(|parts| <[_; 2]>::from(parts).concat());
        self.links.resolve(whole.as_deref().or(href))
    }

    /// A row of an earlier output: its `url` stands, and `href` only tells how it was written.
    #[inline(never)]
    fn resolve_again(&mut self, href: Option<&str>, earlier: &PriorOutputFields<'_>) -> Resolved {
        let mut resolved = self.links.resolve(href.or(earlier.url));
        match earlier.url {
            Some(url) if resolved.error.is_none() && url == self.links.url_mut().as_str() => {}
            // Only a relative one is resolved against its page.
            Some(url) => match Url::parse(url) {
                Ok(url) => (*self.links.url_mut(), resolved.error) = (url, None),
                Err(_) => resolved.error = self.links.resolve(Some(url)).error,
            },
            None => {
                let error = earlier
                    .error
                    .and_then(UrlError::from_name)
                    .or(resolved.error);
                resolved.error = error.or(Some(UrlError::MissingUrl));
            }
        }
        resolved.kind = earlier
            .ref_kind
            .and_then(RefKind::from_name)
            .or(resolved.kind);
        if let Some(names) = earlier.warnings {
            resolved.warnings = Warnings::default();
            let names = names.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
            names
                .filter_map(Warning::from_name)
                .for_each(|warning| resolved.warnings.insert(warning));
        }
        resolved
    }
}

#[inline(always)]
fn is_path(href: Option<&str>) -> bool {
    href.is_some_and(|href| href.starts_with('/'))
}

#[inline]
fn count(facts: &Facts<'_>, tally: &mut Tally) {
    tally.rows_made += 1;
    if let Some(error) = facts.error {
        tally.errors[error as usize] += 1;
    }
    if let Some(judgement) = facts.judgement {
        tally.verdicts[judgement.verdict as usize] += 1;
    }
    if !facts.warnings.is_empty() {
        facts
            .warnings
            .iter()
            .for_each(|warning| tally.warnings[warning as usize] += 1);
    }
    for (counts, value) in tally.kept.iter_mut().zip(facts.row.kept) {
        counts.0 += u64::from(*value != Value::Null);
    }
}
