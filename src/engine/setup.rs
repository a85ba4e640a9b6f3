//! What a job works with: its config checked, its rules loaded, its schema fixed.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, RwLock},
};

use arrow::{
    array::{ArrayRef, RecordBatch},
    datatypes::{Schema, SchemaRef},
};

use super::{
    control::Control, domain_list::DomainLists, input_list::InputList, rules,
    visitors::VisitorTables,
};
use crate::{
    columns::{Column, SCHEMA_VERSION, Selection},
    config::{Config, InputOptions},
    dataset,
    error::{Error, Result},
    filter::{Condition, FOLLOWABLE_NEEDS},
    input::format_named,
    robots::{Policy, Store},
    role::Role,
    storage::{Source, Storage},
    table,
    url::{Normalizer, suffix_list_version},
};

/// The key in file metadata that says by which steps `normalized` was made.
pub(super) const NORMALIZE_KEY: &str = "crawlsift.normalize";

/// The parts of a row that are worked out only when something needs them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Needs {
    pub normalized: bool,
    /// The domain or the scope.
    pub domain: bool,
    pub bot: bool,
    /// Whether the client matters, so that a proxy's address in its place deserves a hint.
    pub client: bool,
    pub verified: bool,
    pub disallowed_for: bool,
    /// Whether a row must be judged before it is added, or more is needed than the verdict and its line.
    pub whole_judgement: bool,
}

/// Shared by all workers of a job. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Engine {
    pub config: Arc<Config>,
    pub control: Control,
    pub storage: Storage,
    /// The folder of the dataset that the job writes.
    pub own_dataset: Option<Arc<str>>,
    /// Whether the job's consumer [is live](super::Consumer::is_live).
    pub(super) is_live: bool,
    pub selection: Selection,
    pub schema: SchemaRef,
    pub policy: Option<Arc<Policy>>,
    /// Takes the place of `policy` in a job that loads its rules again when they change.
    pub(super) newest_policy: Option<Arc<RwLock<Arc<Policy>>>>,
    /// The files that the rules came from, as they were when they were loaded.
    pub rule_files: Arc<[Source]>,
    /// `None` until the files of `--crawlers` and `--bot-ranges` have been read.
    pub(super) visitors: Option<Arc<VisitorTables>>,
    /// What `--inputs-from` holds, once this job has read it.
    pub(super) input_list: Arc<OnceLock<InputList>>,
    /// `--where`.
    pub(super) condition: Option<Arc<Condition>>,
    /// `None` if there are none, or they are not read yet.
    pub(super) domain_lists: Option<Arc<DomainLists>>,
    pub input: Arc<InputOptions>,
    pub normalizer: Normalizer,
}

impl Engine {
    /// Checks the config and loads the rules that it names.
    pub fn new(config: Config, control: &Control) -> Result<Self> {
        Self::without_rules(config, control)?.load_rules()
    }

    /// Checks the config, and reads nothing. It is enough for the schema.
    pub fn without_rules(config: Config, control: &Control) -> Result<Self> {
        config
            .input
            .format
            .as_deref()
            .map(format_named)
            .transpose()?;
        config.check()?;
        config.input.check_site()?;
        let mut selection = Selection::new(&config.rows.columns, &config.input.keep)?;
        selection.bloom_filters = config.parquet.bloom_filter.clone();
        let condition = Condition::new(&config.filters.filter, &selection)?;
        check_has_rules_for(condition.as_ref(), &config)?;
        let normalizer = Normalizer::new(&config.normalize.normalize, &config.normalize.drop_param);
        let metadata = [
            ("crawlsift.schema_version", SCHEMA_VERSION.to_owned()),
            ("crawlsift.version", env!("CARGO_PKG_VERSION").to_owned()),
            ("crawlsift.suffix_list", suffix_list_version().to_owned()),
            (NORMALIZE_KEY, normalizer.describe()),
            (
                "crawlsift.options",
                serde_json::Value::Object(config.describe()).to_string(),
            ),
        ];
        let metadata = HashMap::from(metadata.map(|(key, value)| (key.to_owned(), value)));
        Ok(Self {
            control: control.clone(),
            storage: Storage::new(&config.storage, control.cancel.clone()),
            schema: Arc::new(Schema::new_with_metadata(selection.fields(), metadata)),
            own_dataset: None,
            is_live: false,
            selection,
            policy: None,
            newest_policy: None,
            rule_files: Arc::default(),
            visitors: None,
            input_list: Arc::default(),
            condition: condition.map(Arc::new),
            domain_lists: None,
            input: Arc::new(config.input.clone()),
            normalizer,
            config: Arc::new(config),
        }
        .with_requested_roles())
    }

    /// Loads the rules and the lists of domains that the config names, unless the engine has them.
    pub fn load_rules(mut self) -> Result<Self> {
        self = self.load_domain_lists()?;
        if self.policy.is_some() || self.config.robots.robots.is_empty() {
            return self.load_visitors();
        }
        let (store, files) = rules::load(&self.config.robots.robots, &self.storage)?;
        self.rule_files = files.into();
        self.with_rules(Arc::new(store))
    }

    pub fn load_domain_lists(mut self) -> Result<Self> {
        if self.domain_lists.is_none() {
            self.domain_lists = DomainLists::read(&self.config.filters, &self.storage)?;
        }
        Ok(self)
    }

    /// Reads the files of `--crawlers` and `--bot-ranges`, unless the engine has done so.
    pub fn load_visitors(mut self) -> Result<Self> {
        if self.visitors.is_none() {
            let crawlers = self.policy.as_ref().map(|policy| policy.crawlers());
            let tables = VisitorTables::load(&self.config.visitors, crawlers, &self.storage)?;
            self.visitors = Some(tables.into());
        }
        Ok(self)
    }

    /// The files that the rules, the crawlers and their addresses came from.
    pub fn reference_files(&self) -> Vec<Source> {
        let visitors = self.visitors.iter().flat_map(|tables| &tables.files);
        self.rule_files.iter().chain(visitors).cloned().collect()
    }

    /// The same engine, for a job that is watched and stopped by itself.
    pub fn controlled_by(&self, control: Control) -> Self {
        Self {
            storage: Storage::new(&self.config.storage, control.cancel.clone()),
            control,
            input_list: Arc::default(),
            ..self.clone()
        }
    }

    /// An engine with the same rules and control, for other columns or filters.
    pub fn reconfigured(&self, config: Config) -> Result<Self> {
        Ok(Self {
            policy: self.policy.clone(),
            rule_files: Arc::clone(&self.rule_files),
            visitors: self.visitors.clone(),
            input_list: Arc::clone(&self.input_list),
            domain_lists: self.domain_lists.clone(),
            ..Self::without_rules(config, &self.control)?
        })
    }

    /// Judges by `store`, for the config's agents and dialect.
    pub fn with_rules(mut self, store: Arc<Store>) -> Result<Self> {
        self = self.load_visitors()?;
        self.policy = Some(self.policy_for(store)?);
        Ok(self)
    }

    /// The config's way to judge by `store`. The visitors must have been loaded.
    pub fn policy_for(&self, store: Arc<Store>) -> Result<Arc<Policy>> {
        let (robots, tables) = (&self.config.robots, self.visitors.clone());
        let crawlers = Arc::clone(&tables.unwrap_or_default().crawlers);
        let policy = Policy::with_crawlers(store, &robots.agent, robots.dialect, crawlers)?;
        Ok(policy.at(self.config.visitors.robots_at).into())
    }

    /// Also computes `columns`, after the chosen ones and before the kept fields.
    pub fn with_columns(mut self, columns: &[Column]) -> Self {
        columns
            .iter()
            .for_each(|&column| self.selection.add(column));
        self.with_schema_of_selection()
    }

    /// The same engine, also computing the columns that `--where` names.
    pub(super) fn with_columns_of_condition(&self) -> Self {
        let named = self.condition.as_ref().map(|it| it.columns());
        self.clone().with_columns(named.unwrap_or_default())
    }

    /// `batch`, of an engine [with more columns](Self::with_columns), without those.
    pub(super) fn narrowed(&self, batch: RecordBatch) -> Result<RecordBatch> {
        let (_, mut arrays, _) = batch.into_parts();
        let (own, added) = (
            self.selection.columns().len(),
            arrays.len() - self.schema.fields().len(),
        );
        arrays.drain(own..own + added);
        RecordBatch::try_new(self.schema.clone(), arrays).map_err(Error::internal)
    }

    /// `column` in a batch of this engine's.
    pub(super) fn column_of<'a>(
        &self,
        batch: &'a RecordBatch,
        column: Column,
    ) -> Result<&'a ArrayRef> {
        let position = self.selection.columns().iter().position(|&it| it == column);
        let array = position.and_then(|position| batch.columns().get(position));
        array.ok_or_else(|| Error::internal("a batch lacks a column"))
    }

    /// The files of `--domains` and `--exclude-domains`, as they were when they were read.
    pub fn domain_files(&self) -> &[Source] {
        self.domain_lists.as_ref().map_or(&[], |lists| &lists.files)
    }

    /// Leaves out those of the columns that `all` has gained whose name `is_unwanted`.
    pub fn without_implied_columns(mut self, is_unwanted: impl Fn(&str) -> bool) -> Self {
        self.selection.leave_out(is_unwanted);
        self.with_schema_of_selection()
    }

    /// Ends each batch with a column that numbers the record of each row, as its input does.
    #[cfg(feature = "python")]
    pub fn with_record_numbers(mut self) -> Self {
        self.selection.numbers_records = true;
        self.with_schema_of_selection()
    }

    fn with_schema_of_selection(mut self) -> Self {
        self.schema = Arc::new(Schema::new_with_metadata(
            self.selection.fields(),
            self.schema.metadata().clone(),
        ));
        self.with_requested_roles()
    }

    /// Tells the formats which of the roles that cost something are needed.
    fn with_requested_roles(mut self) -> Self {
        let config = Arc::make_mut(&mut self.config);
        let filtered = self.condition.iter().flat_map(|it| it.columns());
        let chosen = self.selection.columns().iter().chain(filtered);
        let chosen = chosen.map(|column| column.name());
        let folders = config.dataset.partitions.partition_by.iter();
        let names = chosen.chain(folders.map(String::as_str));
        config.input.requested = names.filter_map(Role::from_name).collect();
        if config.rows.only.iter().any(|only| only.has_followable()) {
            config.input.requested.extend(FOLLOWABLE_NEEDS);
        }
        let has_proxy = !config.visitors.trusted_proxy.is_empty();
        (config.input.requested).extend(has_proxy.then_some(Role::Forwarded));
        let agent = config.robots.agent.first().and_then(|it| it.token());
        config.input.agent_token = agent.map(String::from);
        self.input = Arc::new(config.input.clone());
        self
    }

    /// What one name stands for.
    pub fn expand(&self, name: &str) -> Result<Vec<Source>> {
        if let Some(site) = &self.input.site
            && !self.config.dedup.seen.iter().any(|seen| seen == name)
            && self.storage.is_folder(name)?
        {
            return super::site::pages(&self.storage, name, site);
        }
        let found = dataset::expand(&self.storage, name, self.own_dataset.as_deref())?;
        table::keep_live_parts(&self.storage, name, found)
    }

    /// The steps behind `normalized`.
    pub fn normalization(&self) -> String {
        self.normalizer.describe()
    }

    pub(super) fn needs(&self) -> Needs {
        let only = &self.config.rows.only;
        let is_auto = self.policy.as_ref().is_some_and(|policy| policy.is_auto());
        let has_any = |columns: &[Column]| columns.iter().any(|&it| self.selection.has(it));
        Needs {
            client: has_any(&[Column::Client, Column::BotVerified]),
            verified: self.selection.has(Column::BotVerified),
            normalized: self.selection.needs_normalized(),
            domain: self.selection.needs_domain() || only.iter().any(|only| only.needs_scope()),
            bot: is_auto
                || has_any(&[
                    Column::Bot,
                    Column::BotKind,
                    Column::BotOperator,
                    Column::BotVerified,
                ])
                || only.iter().any(|only| only.needs_bot()),
            disallowed_for: self.selection.has(Column::DisallowedFor),
            whole_judgement: only.iter().any(|only| only.needs_verdict())
                || has_any(&[
                    Column::RobotsRule,
                    Column::RobotsReason,
                    Column::CrawlDelay,
                    Column::DisallowedFor,
                    Column::ContentSignal,
                ]),
        }
    }
}

/// Without rules these columns are null, so the condition would drop every row without a word.
fn check_has_rules_for(condition: Option<&Condition>, config: &Config) -> Result<()> {
    let mut named = condition
        .iter()
        .flat_map(|it| it.columns())
        .map(|it| it.name());
    let is_of_rules = |name: &&str| {
        name.starts_with("robots")
            || ["crawl_delay", "disallowed_for", "content_signal"].contains(name)
    };
    match named
        .find(is_of_rules)
        .filter(|_| config.robots.robots.is_empty())
    {
        Some(name) => Err(
            Error::options(format!("`{name}` in --where needs robots.txt rules"))
                .hint("name them with --robots"),
        ),
        None => Ok(()),
    }
}
