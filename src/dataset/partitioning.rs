//! Which partition each row belongs to.

use std::{slice, sync::Arc};

use arrow::{
    array::{Array, AsArray, RecordBatch, UInt32Array},
    compute::take_record_batch,
    datatypes::{
        DataType, Field, Int32Type, Int64Type, Schema, SchemaRef, TimestampMicrosecondType,
    },
};
use foldhash::HashMap;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::folder::Folder;
use crate::{
    columns::{Column, NumberedBatch, Selection},
    config::{OutputFormat, PartitionOptions},
    error::{Error, Result},
    output::{Output, Prepared, Target},
};

/// Three folders of the longest names still fit in a key on S3.
const MOST_COLUMNS: usize = 3;
const SECONDS_IN_DAY: i64 = 86_400;

/// Gives one level of folders its value. The numbers are positions among the computed columns.
#[derive(Debug, Clone, Copy)]
enum Rule {
    Column(usize),
    Date(usize),
    Shard { of: [usize; 2], count: u64 },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Null,
    Text(&'a str),
    Number(i64),
    Truth(bool),
    /// Counted from 1970.
    Day(i64),
}

/// The rows of one batch that share a partition, encoded.
pub(crate) struct Slice {
    pub(super) folder: Folder,
    pub(super) rows: u64,
    /// About how many bytes they will take in a file.
    pub(super) stored_size: u64,
    pub(super) packed: Vec<u8>,
}

impl Slice {
    /// All of `batch`, as Parquet, where there are no partitions.
    pub fn whole(batch: NumberedBatch, target: Target) -> Result<Self> {
        let rows = batch.rows;
        let prepared = Output::new(target, batch.schema.clone()).prepare_numbered(batch)?;
        Self::new(Folder::new(Default::default()), rows, prepared, target)
    }

    fn new(folder: Folder, rows: usize, prepared: Prepared, target: Target) -> Result<Self> {
        let (packed, size) = prepared.pack(target.codec)?;
        Ok(Self {
            folder,
            rows: rows as u64,
            stored_size: size as u64,
            packed,
        })
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        self.packed.capacity() + self.folder.path.len() + self.folder.values.len()
    }

    /// Whether one of its partition's values is the empty string.
    pub fn has_empty_value(&self) -> bool {
        self.folder.path.contains("=/")
    }

    /// What the user should know about the name of its folder.
    pub fn notice(&self) -> Option<&'static str> {
        self.folder.notice
    }
}

/// How the columns of a run divide into folders and files.
#[derive(Debug)]
pub(crate) struct Partitioning {
    /// The columns that are folders, outermost first.
    pub folders: Vec<Field>,
    /// The columns inside the files. As in Hive, those of the folders are not among them, unless
    /// the format has no metadata that could hold their values.
    pub stored: Vec<Field>,
    /// The columns of the batches to split: the chosen ones, and what the folders need.
    pub computed: Selection,
    rules: Vec<Rule>,
    stored_positions: Vec<usize>,
}

impl Partitioning {
    pub fn new(
        options: &PartitionOptions,
        chosen: &Selection,
        format: OutputFormat,
    ) -> Result<Self> {
        let names = Vec::from_iter(options.partition_by.iter().map(|name| name.trim()));
        if names.len() > MOST_COLUMNS {
            return Err(Error::options(format!(
                "--partition-by takes at most {MOST_COLUMNS} columns"
            )));
        }
        let fields = chosen.fields();
        let among_chosen = |name: &str| fields.iter().position(|field| field.name() == name);
        let mut computed = chosen.clone();
        for &name in &names {
            match name {
                "date" => computed.add(Column::Time),
                _ if among_chosen(name).is_some() => {}
                _ => computed.add(Column::named(name)?),
            }
        }
        let site = [Column::PrivateDomain, Column::Host];
        if options.shards.is_some() {
            site.iter().for_each(|&column| computed.add(column));
        }
        // What was added stands between the chosen columns and the kept fields.
        let (columns, all) = (computed.columns(), computed.fields());
        let added = all.len() - fields.len();
        let moved = |at: usize| {
            if at < chosen.columns().len() {
                at
            } else {
                at + added
            }
        };
        let position = |column| columns.iter().take_while(|&&other| other != column).count();

        let (mut folders, mut rules) = (Vec::new(), Vec::new());
        for &name in &names {
            let (rule, kind) = match name {
                "date" => (Rule::Date(position(Column::Time)), DataType::Date32),
                _ => {
                    let at = match among_chosen(name) {
                        Some(at) => moved(at),
                        None => position(Column::named(name)?),
                    };
                    check_can_be_folder(name, all[at].data_type())?;
                    (Rule::Column(at), all[at].data_type().clone())
                }
            };
            rules.push(rule);
            folders.push(Field::new(name, kind, true));
        }
        if let Some(count) = options.shards {
            let (of, count) = (site.map(position), count.into());
            rules.push(Rule::Shard { of, count });
            folders.push(Field::new("shard", DataType::Int32, true));
        }
        if let Some(at) = (1..folders.len()).find(|&at| has_name(&folders[..at], &folders[at])) {
            let name = folders[at].name();
            return Err(Error::options(format!(
                "two folders would be named `{name}`"
            )));
        }

        let (mut stored, mut stored_positions) = (Vec::new(), Vec::new());
        for (at, field) in fields.iter().enumerate() {
            let is_folder = |rule: &Rule| matches!(rule, Rule::Column(it) if *it == moved(at));
            if !rules.iter().any(is_folder) {
                stored.push(named_apart(field, &folders, &fields));
                stored_positions.push(moved(at));
            } else if format != OutputFormat::Parquet {
                stored.push(field.clone());
                stored_positions.push(moved(at));
            }
        }
        if stored.is_empty() {
            return Err(Error::options(
                "every column would be a folder, and the files would have none",
            )
            .hint("add another to --columns"));
        }
        Ok(Self {
            folders,
            stored,
            computed,
            rules,
            stored_positions,
        })
    }

    /// Whether the files hold `column`.
    pub fn stores(&self, column: Column) -> bool {
        let position = self.computed.columns().iter().position(|&it| it == column);
        position.is_some_and(|position| self.stored_positions.contains(&position))
    }

    /// Whether the files hold `column`, or it names their folders.
    pub fn has(&self, column: Column) -> bool {
        let position = self.computed.columns().iter().position(|&it| it == column);
        let is_it = |rule: &Rule| matches!(rule, Rule::Column(at) if Some(*at) == position);
        self.stores(column) || self.rules.iter().any(is_it)
    }

    /// Encodes the rows of `batch` apart for each partition. They keep their order.
    pub fn split(&self, batch: &RecordBatch, target: Target) -> Result<Vec<Slice>> {
        let arrays = self
            .stored_positions
            .iter()
            .map(|&at| Arc::clone(batch.column(at)));
        let stored = RecordBatch::try_new(self.schema(), arrays.collect());
        let stored = stored.map_err(Error::internal)?;
        let groups = self.groups(batch);
        let is_whole = groups.len() == 1;
        let encode = |(keys, rows): (Vec<Key>, Vec<u32>)| {
            let rows = match is_whole {
                true => stored.clone(),
                false => {
                    take_record_batch(&stored, &UInt32Array::from(rows)).map_err(Error::internal)?
                }
            };
            self.slice(&keys, rows, target)
        };
        groups.into_iter().map(encode).collect()
    }

    /// No rows, in a folder whose values tell readers the types of the partitions.
    pub fn no_rows(&self, target: Target) -> Result<Slice> {
        let key = |field: &Field| match field.data_type() {
            DataType::Utf8 => Key::Text("none"),
            DataType::Boolean => Key::Truth(false),
            DataType::Date32 => Key::Day(0),
            _ => Key::Number(0),
        };
        let batch = RecordBatch::new_empty(self.schema());
        self.slice(&Vec::from_iter(self.folders.iter().map(key)), batch, target)
    }

    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(self.stored.clone()))
    }

    fn slice(&self, keys: &[Key], rows: RecordBatch, target: Target) -> Result<Slice> {
        let names = self.folders.iter().map(|field| field.name().clone());
        let folder = Folder::new(names.zip(keys.iter().map(Key::value)).collect());
        let count = rows.num_rows();
        let prepared = Output::new(target, rows.schema()).prepare(rows)?;
        Slice::new(folder, count, prepared, target)
    }

    /// The rows of each partition, in the order of their first.
    fn groups<'a>(&self, batch: &'a RecordBatch) -> Vec<(Vec<Key<'a>>, Vec<u32>)> {
        if self.rules.is_empty() {
            return vec![Default::default()];
        }
        let mut groups: Vec<(Vec<Key>, Vec<u32>)> = Vec::new();
        let mut positions = HashMap::default();
        let (mut keys, mut last) = (Vec::new(), 0);
        for row in 0..batch.num_rows() {
            keys.clear();
            keys.extend(self.rules.iter().map(|rule| rule.key(batch, row)));
            if groups.get(last).is_none_or(|group| group.0 != keys) {
                last = positions.get(&keys).copied().unwrap_or_else(|| {
                    positions.insert(keys.clone(), groups.len());
                    groups.push((keys.clone(), Vec::new()));
                    groups.len() - 1
                });
            }
            groups[last].1.push(row as u32);
        }
        groups
    }
}

fn check_can_be_folder(name: &str, kind: &DataType) -> Result<()> {
    let refused = |why: &str| Error::options(format!("cannot partition by `{name}`: {why}"));
    match kind {
        _ if name.starts_with(['.', '_']) => Err(refused(
            "readers skip a folder whose name starts with . or _",
        )),
        DataType::Utf8 | DataType::Int32 | DataType::Int64 | DataType::Boolean => Ok(()),
        DataType::Timestamp(..) => Err(refused("it is a time").hint("use --partition-by date")),
        _ => Err(refused("it is not text, a whole number or a boolean")),
    }
}

/// Warehouses ignore the case of column names.
fn has_name(fields: &[Field], field: &Field) -> bool {
    (fields.iter()).any(|other| other.name().eq_ignore_ascii_case(field.name()))
}

/// A kept field that has the name of a folder gives way, as it does to a column.
fn named_apart(field: &Field, folders: &[Field], others: &[Field]) -> Field {
    let mut renamed = field.clone();
    while has_name(folders, &renamed)
        || (has_name(others, &renamed) && !has_name(slice::from_ref(field), &renamed))
    {
        renamed = field.clone().with_name(format!("input_{}", renamed.name()));
    }
    renamed
}

impl Rule {
    fn key(self, batch: &RecordBatch, row: usize) -> Key<'_> {
        let present = |at: usize| Some(batch.column(at)).filter(|column| column.is_valid(row));
        match self {
            Self::Column(at) => present(at).map_or(Key::Null, |column| match column.data_type() {
                DataType::Utf8 => Key::Text(column.as_string::<i32>().value(row)),
                DataType::Boolean => Key::Truth(column.as_boolean().value(row)),
                DataType::Int32 => {
                    Key::Number(column.as_primitive::<Int32Type>().value(row).into())
                }
                _ => Key::Number(column.as_primitive::<Int64Type>().value(row)),
            }),
            Self::Date(at) => present(at).map_or(Key::Null, |column| {
                let time = column.as_primitive::<TimestampMicrosecondType>().value(row);
                Key::Day(time.div_euclid(SECONDS_IN_DAY * 1_000_000))
            }),
            Self::Shard { of, count } => {
                let site = of.into_iter().find_map(present);
                let site = site.map_or("", |column| column.as_string::<i32>().value(row));
                Key::Number((xxh3_64(site.as_bytes()) % count).cast_signed())
            }
        }
    }
}

impl Key<'_> {
    fn value(&self) -> Value {
        match *self {
            Self::Null => Value::Null,
            Self::Text(text) => text.into(),
            Self::Number(number) => number.into(),
            Self::Truth(truth) => truth.into(),
            Self::Day(day) => Timestamp::from_second(day * SECONDS_IN_DAY)
                .map(|start| TimeZone::UTC.to_datetime(start).date().to_string())
                .map_or(Value::Null, Value::String),
        }
    }
}
