//! `-o DIR/` of a command that writes a few files with fixed names.

use std::{collections::HashMap, io::Write, sync::Arc};

use arrow::{
    array::RecordBatch,
    datatypes::{Field, Schema},
};

use crate::{
    config::Codec,
    engine::{Engine, Job},
    error::{Error, Result},
    output::parquet::{Pages, ParquetWriter},
    storage::{Destination, folder_named},
};

const REJECTS: &str = "rejects.jsonl";

/// None of its files appears until all of them are written.
pub(super) struct OutputDir {
    /// It ends in `/`.
    pub root: String,
    codec: Codec,
    metadata: HashMap<String, String>,
    version: (&'static str, u32),
    unwritten: HashMap<&'static str, Box<dyn Destination>>,
    written: Vec<(&'static str, Box<dyn Destination>)>,
}

/// The folder that `-o` names.
pub(super) fn root_named(output: &str) -> Result<String> {
    match output {
        "" | "-" => Err(Error::options("this command writes several files")
            .hint("name a folder for them, as in -o out/")),
        _ => folder_named(output),
    }
}

impl OutputDir {
    /// Starts the `files`, so that a folder that cannot be written is refused before the work.
    /// Each table gets the metadata `version`: a key, and its format version.
    pub fn create(
        job: &mut Job,
        root: String,
        files: &[&'static str],
        version: (&'static str, u32),
    ) -> Result<Self> {
        if job.engine.config.account.rejects.is_none() {
            job.claim(&format!("{root}{REJECTS}"))?;
            job.put_rejects_in(format!("{root}{REJECTS}"));
        }
        (files.iter()).try_for_each(|file| job.claim(&format!("{root}{file}")))?;
        let Engine {
            storage,
            config,
            schema,
            ..
        } = &job.engine;
        let create = |&file| Ok((file, storage.create_nested(&format!("{root}{file}"))?));
        let mut metadata = HashMap::from_iter(schema.metadata().clone());
        // These would have a reader take the files for outputs of `run`.
        metadata.retain(|key, _| key != "crawlsift.schema_version" && key != "crawlsift.options");
        Ok(Self {
            unwritten: files.iter().map(create).collect::<Result<_>>()?,
            written: Vec::new(),
            codec: config.output.compression.unwrap_or_default(),
            metadata,
            version,
            root,
        })
    }

    /// The schema of a table with these `fields`, and the job's metadata.
    pub fn schema(&self, fields: impl IntoIterator<Item = Field>) -> Arc<Schema> {
        let fields = Vec::from_iter(fields);
        Arc::new(Schema::new_with_metadata(fields, self.metadata.clone()))
    }

    /// Has `write` fill `file`, and give it back.
    pub fn write(
        &mut self,
        file: &'static str,
        write: impl FnOnce(Box<dyn Destination>) -> Result<Box<dyn Destination>>,
    ) -> Result<()> {
        let empty = self.unwritten.remove(file);
        let written = write(empty.ok_or_else(|| Error::internal("a file was not started"))?)
            .and_then(|mut it| it.flush().map(|()| it).map_err(Error::writing));
        let written = written.map_err(|error| error.in_output(&format!("{}{file}", self.root)))?;
        self.written.push((file, written));
        Ok(())
    }

    /// Writes a Parquet file of the batches that `fill` gives to its argument.
    pub fn write_table(
        &mut self,
        file: &'static str,
        schema: &Schema,
        fill: impl FnOnce(&mut dyn FnMut(&RecordBatch) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (codec, (key, version), mut schema) = (self.codec, self.version, schema.clone());
        schema.metadata.insert(key.to_owned(), version.to_string());
        self.write(file, |destination| {
            let mut writer = ParquetWriter::new(destination, &schema, codec)?;
            fill(&mut |batch| match batch.num_rows() {
                0 => Ok(()),
                _ => writer.append_pages(Pages::encode(batch.clone(), codec)?),
            })?;
            writer.close()
        })
    }

    pub fn commit(&mut self) -> Result<()> {
        self.written.drain(..).try_for_each(|(file, destination)| {
            (destination.commit()).map_err(|error| error.in_output(&format!("{}{file}", self.root)))
        })
    }
}
