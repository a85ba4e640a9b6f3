//! What a job works with: its settings checked, its rules loaded, its schema fixed.

use std::{collections::HashMap, sync::Arc};

use arrow::datatypes::{Schema, SchemaRef};

use super::{Control, Settings, rules};
use crate::{
    columns::{Column, SCHEMA_VERSION, Selection},
    error::{Error, Result},
    input::{InputOptions, format_named},
    robots::{Policy, Store},
    storage::{Source, Storage},
    url::{Normalizer, Url, redact, suffix_list_version},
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
    pub disallowed_for: bool,
}

/// Shared by all workers of a job. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Engine {
    pub settings: Arc<Settings>,
    pub control: Control,
    pub storage: Storage,
    pub selection: Selection,
    pub schema: SchemaRef,
    pub policy: Option<Arc<Policy>>,
    pub(super) input: Arc<InputOptions>,
    pub(super) normalizer: Normalizer,
}

impl Engine {
    /// Checks the settings and loads the rules that they name.
    pub fn new(settings: Settings, control: &Control) -> Result<Self> {
        let engine = Self::without_rules(settings, control)?;
        if engine.settings.robots.robots.is_empty() {
            return Ok(engine);
        }
        let store = rules::load(&engine.settings.robots.robots, &engine.storage)?;
        engine.with_rules(Arc::new(store))
    }

    /// Checks the settings, and reads nothing. It is enough for the schema.
    pub fn without_rules(settings: Settings, control: &Control) -> Result<Self> {
        check(&settings)?;
        let selection = Selection::new(&settings.rows.columns, &settings.input.keep)?;
        let normalizer = Normalizer::new(
            &settings.normalize.normalize,
            &settings.normalize.drop_param,
        );
        let metadata = [
            ("crawlsift.schema_version", SCHEMA_VERSION.to_owned()),
            ("crawlsift.version", env!("CARGO_PKG_VERSION").to_owned()),
            ("crawlsift.suffix_list", suffix_list_version().to_owned()),
            (NORMALIZE_KEY, normalizer.describe()),
            (
                "crawlsift.options",
                serde_json::Value::Object(settings.describe()).to_string(),
            ),
        ];
        let metadata = HashMap::from(metadata.map(|(key, value)| (key.to_owned(), value)));
        Ok(Self {
            control: control.clone(),
            storage: Storage::new(&settings.storage, control.cancel.clone()),
            schema: Arc::new(Schema::new_with_metadata(selection.fields(), metadata)),
            selection,
            policy: None,
            input: Arc::new(settings.input.clone()),
            normalizer,
            settings: Arc::new(settings),
        })
    }

    /// Judges by `store`, for the settings' agents and dialect.
    pub fn with_rules(mut self, store: Arc<Store>) -> Result<Self> {
        let robots = &self.settings.robots;
        self.policy = Some(Arc::new(Policy::new(store, &robots.agent, robots.dialect)?));
        Ok(self)
    }

    /// Also computes `columns`, after the chosen ones and before the kept fields.
    pub fn with_columns(mut self, columns: &[Column]) -> Self {
        columns
            .iter()
            .for_each(|&column| self.selection.add(column));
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
        self
    }

    /// What `inputs` stand for, in order; standard input if there are none.
    pub fn sources(&self, inputs: &[String]) -> Result<Vec<Source>> {
        let standard_input = ["-".to_owned()];
        let mut sources = Vec::new();
        for name in if inputs.is_empty() {
            &standard_input
        } else {
            inputs
        } {
            sources.extend(self.storage.expand(name)?);
        }
        Ok(sources)
    }

    pub(super) fn needs(&self) -> Needs {
        let only = &self.settings.rows.only;
        let is_auto = self.policy.as_ref().is_some_and(|policy| policy.is_auto());
        Needs {
            normalized: self.selection.needs_normalized(),
            domain: self.selection.needs_domain() || only.iter().any(|only| only.needs_scope()),
            bot: is_auto
                || self.selection.has(Column::Bot)
                || only.iter().any(|only| only.needs_bot()),
            disallowed_for: self.selection.has(Column::DisallowedFor),
        }
    }
}

fn check(settings: &Settings) -> Result<()> {
    if let Some(name) = &settings.input.format {
        format_named(name)?;
    }
    if let Some(only) = settings.rows.only.iter().find(|only| only.needs_verdict())
        && settings.robots.robots.is_empty()
    {
        return Err(
            Error::options(format!("--only {only} needs robots.txt rules"))
                .hint("name them with --robots"),
        );
    }
    if let Some(page) = &settings.input.page
        && let Err(error) = Url::parse(page)
    {
        return Err(Error::options(format!(
            "--page {} is not a URL ({})",
            redact(page),
            error.name()
        ))
        .hint("give it in full, such as https://example.com/shop/"));
    }
    Ok(())
}
