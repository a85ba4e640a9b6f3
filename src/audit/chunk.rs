//! What an audit takes from the rows of one chunk. This runs in the workers.

use std::sync::Arc;

use arrow::datatypes::{Schema, SchemaRef};

use super::{entry::Response, link::LinkUse};
use crate::{
    columns::{BatchBuilder, Column, Facts, Selection},
    engine::{CollectedRow, Collector, Engine, without_credentials},
    error::Result,
    input::CaptureDetails,
    robots::Crawlers,
    url::{Normalizer, Resolver, Url, Warning, Warnings},
};

/// The columns of `run` that `links.parquet` has.
const LINK_COLUMNS: &str = "default anchor rel tag hreflang mime robots_rule source line";

/// What all chunks of an audit have in common.
pub(crate) struct ChunkShape {
    links: Selection,
    pub(super) schema: SchemaRef,
    normalizer: Normalizer,
    /// The product token of the crawler whose requests are counted.
    agent: String,
    is_known_agent: bool,
    redacts: bool,
}

impl ChunkShape {
    /// The columns that the engine must work out.
    pub fn columns() -> Vec<String> {
        use Column::*;
        let others = [
            PageTitle,
            PageLang,
            PageCanonical,
            PageNoindex,
            Bot,
            BotVerified,
        ];
        let names = LINK_COLUMNS.split(' ').chain(others.map(Column::name));
        names.map(String::from).collect()
    }

    pub fn new(engine: &Engine) -> Result<Self> {
        let names = Vec::from_iter(LINK_COLUMNS.split(' ').map(String::from));
        let links = Selection::new(&names, &engine.input.keep)?;
        let metadata = engine.schema.metadata().clone();
        let agent = engine.input.agent_token.clone().unwrap_or_default();
        Ok(Self {
            is_known_agent: Crawlers::known().by_token(&agent).is_some(),
            schema: Arc::new(Schema::new_with_metadata(links.fields(), metadata)),
            links,
            normalizer: engine.normalizer.clone(),
            agent,
            redacts: engine.config.rows.redact_credentials,
        })
    }

    /// What the audit calls `url`; `None` unless it is http(s).
    pub(super) fn name(&self, url: &Url) -> Option<String> {
        (url.is_http()).then(|| self.normalizer.normalize(url, &mut String::new()).into())
    }

    /// Whether two URLs differ, and only normalizing makes them one.
    fn is_respelling(&self, one: &Url, other: &Url) -> bool {
        (one.head(), one.target()) != (other.head(), other.target())
            && self.name(one) == self.name(other)
    }

    fn is_agent(&self, row: &CollectedRow<'_>) -> bool {
        let (agent, header) = (&self.agent, row.facts.row.user_agent.unwrap_or_default());
        match row.facts.bot {
            Some(crawler) => agent == "*" || crawler.token.eq_ignore_ascii_case(agent),
            None if header.is_empty() || agent == "*" || self.is_known_agent => false,
            None => header.to_lowercase().contains(&agent.to_lowercase()),
        }
    }
}

/// What a row says of a URL, apart from any link.
pub(super) enum Statement {
    /// The links from here on are on this page, if it is http(s).
    Page(Option<Said>),
    /// A row of a sitemap, of a list of pages or of a log, as its format will tell.
    Listed(Said, Request),
    Capture(Said, Option<RobotsTxt>),
    /// The URL redirects to one that `--normalize` makes the same, which says nothing of either.
    Respelling(String),
    /// An entry of a sitemap index.
    Sitemap,
}

pub(super) struct Said {
    pub name: String,
    pub response: Response,
    pub canonical: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    /// Whether the row is a request, whatever its format.
    pub is_certain: bool,
    pub has_user_agent: bool,
    pub is_of_agent: bool,
    pub is_verified: Option<bool>,
}

/// A response that may be a robots.txt, or on the way to one.
pub(super) struct RobotsTxt {
    pub url: String,
    pub location: Option<String>,
    pub body: Vec<u8>,
}

pub(crate) struct Chunk {
    shape: Arc<ChunkShape>,
    /// Each with the number of links before it.
    pub(super) statements: Vec<(usize, Statement)>,
    pub(super) links: BatchBuilder,
    pub(super) uses: Vec<LinkUse>,
    /// The `page_url` of the last link, unless another statement has come since.
    last_page: String,
    size: usize,
}

impl Chunk {
    pub fn new(shape: &Arc<ChunkShape>) -> Self {
        Self {
            shape: Arc::clone(shape),
            statements: Vec::new(),
            links: BatchBuilder::new(&shape.links, Arc::clone(&shape.schema)),
            uses: Vec::new(),
            last_page: String::new(),
            size: 0,
        }
    }

    fn state(&mut self, statement: Statement) {
        self.last_page.clear();
        self.size += size_of::<Statement>();
        self.statements.push((self.uses.len(), statement));
    }

    /// What `facts` say of `url`, which is their page or else their own.
    fn said(&mut self, url: &Url, facts: &Facts<'_>, is_page: bool) -> Option<Said> {
        let row = facts.row;
        let canonical = row.page_canonical.and_then(|it| Url::parse(it).ok());
        let texts = [Some(url.as_str()), row.page_title, row.page_canonical];
        self.size += texts.iter().flatten().map(|it| it.len()).sum::<usize>();
        Some(Said {
            name: self.shape.name(url)?,
            canonical: canonical.and_then(|url| self.shape.name(&url)),
            response: Response {
                status: row.status.filter(|_| !is_page).or(row.page_status),
                mime: (row.mime.filter(|_| !is_page).or(row.page_mime)).map(Box::from),
                time: row.time,
                title: row.page_title.map(Box::from),
                lang: row.page_lang.map(|it| it.to_ascii_lowercase().into()),
                noindex: row.page_noindex,
                has_links: is_page,
                ..Response::default()
            },
        })
    }

    fn add_link(&mut self, row: &CollectedRow<'_>, page_url: &str) {
        let mut facts = *row.facts;
        if self.last_page != page_url {
            let page = row.page.and_then(|page| self.said(page, &facts, true));
            self.state(Statement::Page(page));
            self.last_page.push_str(page_url);
        }
        // A site that is served on a port has to name it.
        if facts
            .url
            .zip(row.page)
            .is_some_and(|(url, page)| url.head() == page.head() && url.port().is_some())
        {
            let others = facts
                .warnings
                .iter()
                .filter(|&it| it != Warning::ExplicitPort);
            facts.warnings = Warnings::default();
            others.for_each(|warning| facts.warnings.insert(warning));
        }
        let link = facts.row;
        let respells = || {
            (row.page.zip(facts.url)).is_some_and(|(page, url)| self.shape.is_respelling(page, url))
        };
        self.uses.push(
            match LinkUse::of(link.tag, link.rel, link.hreflang.is_some()) {
                LinkUse::Location if respells() => LinkUse::Endpoint,
                link_use => link_use,
            },
        );
        let mut push = |facts: &Facts<'_>| self.links.push(facts, drop);
        match self.shape.redacts {
            true => without_credentials(&facts, &mut push),
            false => push(&facts),
        };
    }

    fn add_capture(&mut self, url: &Url, mut said: Said, details: &CaptureDetails<'_>) {
        let target = details.location.and_then(|location| {
            let (mut resolver, mut target) = (Resolver::new(None), Url::default());
            resolver.set_page(Some(url.as_str()), None, None);
            resolver
                .resolve(location, &mut target)
                .error
                .is_none()
                .then_some(target)
        });
        if let Some(target) = target.filter(|it| self.shape.name(it).as_ref() == Some(&said.name)) {
            if self.shape.is_respelling(url, &target) {
                return self.state(Statement::Respelling(said.name));
            }
            said.response.redirects_to_itself = true;
        }
        said.response.has_links = details.has_links;
        said.response.ids = details.ids.map(Box::from);
        said.response.outlasts_refresh = details.outlasts_refresh;
        self.size += details.ids.map_or(0, size_of_val) + details.robots_txt.map_or(0, size_of_val);
        let robots_txt = details.robots_txt.map(|body| RobotsTxt {
            url: url.as_str().into(),
            location: details.location.map(String::from),
            body: body.into(),
        });
        self.state(Statement::Capture(said, robots_txt));
    }
}

impl Collector for Chunk {
    fn add(&mut self, row: &CollectedRow<'_>) {
        let (facts, read) = (row.facts, row.facts.row);
        if let Some(page_url) = facts.page_url.filter(|_| read.capture.is_none()) {
            return self.add_link(row, page_url);
        } else if read.tag == Some("sitemap") {
            return self.state(Statement::Sitemap);
        }
        let Some((url, said)) = facts
            .url
            .and_then(|url| Some((url, self.said(url, facts, false)?)))
        else {
            return;
        };
        if let Some(details) = read.capture {
            return self.add_capture(url, said, details);
        }
        let has_user_agent = read.user_agent.is_some() || facts.bot.is_some();
        let request = Request {
            is_certain: has_user_agent || read.client.is_some(),
            has_user_agent,
            is_of_agent: self.shape.is_agent(row),
            is_verified: facts.bot_verified,
        };
        self.state(Statement::Listed(said, request));
    }

    fn size(&self) -> usize {
        self.size + self.links.size()
    }
}
