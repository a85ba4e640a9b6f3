//! Work units: a whole file, or a range of a large plain one whose lines stand alone.

mod lines;

use std::{fmt, io, ops::Range};

use serde::{Deserialize, Serialize};

pub(crate) use lines::LineNumber;

use super::{setup::Engine, task::Task};
use crate::{
    columns::Column,
    error::{Error, Result},
    input,
    storage::{
        ByteCounter, Source, is_remote, keeping_read_faults, public_name, without_compression,
    },
};
use lines::LinesIn;

/// A larger file gets larger units, not more.
const MOST_UNITS_OF_A_FILE: u64 = 100_000;

/// A share of a job's input that can be read apart from the rest, in any process that reaches the
/// same files. [`units`](crate::units) lists them and [`read_unit`](crate::read_unit) reads one.
///
/// It can be sent with serde, to the same version of crawlsift. For an input whose URL holds a
/// password or a signature, the serialised form holds them too.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    source: String,
    /// What finds the file from any working folder.
    address: String,
    size: Option<u64>,
    version: Option<String>,
    range: Option<Range<u64>>,
    /// Of the range, if the lines before it were counted.
    first_line: Option<u64>,
    /// With `--site`, the URL of the page that the file is.
    page: Option<String>,
}

impl Unit {
    /// The input, as the `source` column names it.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The unit has the lines that start in these bytes; `None` if it is the whole input.
    pub fn range(&self) -> Option<Range<u64>> {
        self.range.clone()
    }

    /// How many stored bytes it covers, if that is known.
    pub fn bytes(&self) -> Option<u64> {
        self.range()
            .map(|range| range.end.saturating_sub(range.start))
            .or(self.size)
    }

    /// Differs for the units of a job, and is the same each time that they are listed.
    pub(super) fn id(&self) -> String {
        let place = format!("{} {:?}", self.source, self.range);
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(place.as_bytes()))
    }

    /// Tells each of a job's units its first line, from how many lines each has.
    pub(crate) fn number(units: &mut [Self], counts: &[u64]) {
        let mut next = 1;
        for (unit, count) in units.iter_mut().zip(counts) {
            next = *unit.first_line.get_or_insert(next) + count;
        }
    }
}

impl fmt::Debug for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Unit");
        shown
            .field("source", &self.source)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

/// The units of a file of `size` bytes that is cut into `count`: one whole, or even ranges.
pub(crate) fn ranges(size: Option<u64>, count: u64) -> impl Iterator<Item = Option<Range<u64>>> {
    let cut = move |index: u64| {
        (u128::from(size.unwrap_or(0)) * u128::from(index) / u128::from(count)) as u64
    };
    (0..count).map(move |index| (count > 1).then(|| cut(index)..cut(index + 1)))
}

impl Engine {
    /// Into how many units of at most about `unit_size` bytes `source` can be cut.
    pub(crate) fn count_units(&self, source: &Source, unit_size: u64) -> Result<u64> {
        let Some(size) = source
            .size
            .filter(|&size| size > unit_size && source.version.is_some())
        else {
            return Ok(1);
        };
        // To read a file whole is always right, so its name can spare a request.
        if without_compression(&source.name).is_some() || source.page.is_some() {
            return Ok(1);
        }
        let can_split = keeping_read_faults(|| {
            let mut input = self.storage.open_input(source, &ByteCounter::default())?;
            Ok(input.ranges.is_some()
                && input::detect(&mut input, &self.input)?.splittable
                && input.ranges.is_some())
        });
        let can_split = match can_split {
            // It is listed as bad when it is read.
            Err(error) if error.is_bad_file() && self.config.listing.skip_bad_files => false,
            result => result.map_err(|error| error.in_input(&source.name))?,
        };
        Ok(if can_split {
            size.div_ceil(unit_size.max(1)).min(MOST_UNITS_OF_A_FILE)
        } else {
            1
        })
    }

    /// The units of `inputs`, in order. Where line numbers are asked for, this reads the files
    /// that it cuts, to count their lines.
    pub fn units(&self, inputs: &[String], unit_size: u64) -> Result<Vec<Unit>> {
        let mut units = self.cut(inputs, unit_size)?;
        if units.iter().any(|unit| self.must_count(unit)) {
            let counts = units.iter().map(|unit| self.count_lines(unit));
            let counts = counts.collect::<Result<Vec<_>>>()?;
            Unit::number(&mut units, &counts);
        }
        Ok(units)
    }

    /// The units of `inputs`, in order, with no line counted.
    pub fn cut(&self, inputs: &[String], unit_size: u64) -> Result<Vec<Unit>> {
        self.check_units_stand_alone()?;
        let mut units = Vec::new();
        for (name, source) in self.named_sources(inputs)? {
            let address = address_of(name, &source)?;
            for range in ranges(source.size, self.count_units(&source, unit_size)?) {
                let is_first = range.as_ref().is_none_or(|range| range.start == 0);
                units.push(Unit {
                    source: source.name.clone(),
                    address: address.clone(),
                    size: source.size,
                    version: source.version.clone(),
                    range,
                    first_line: is_first.then_some(1),
                    page: source.page.clone(),
                });
            }
        }
        Ok(units)
    }

    /// Whether line numbers are asked for, and those of the next unit depend on this one.
    pub fn must_count(&self, unit: &Unit) -> bool {
        let mut named = self.condition.iter().flat_map(|it| it.columns());
        let numbers_lines = self.selection.has(Column::Line)
            || named.any(|it| matches!(it, Column::Line | Column::Source))
            || self.selection.has(Column::Source)
            || self.config.account.rejects.is_some();
        numbers_lines && (unit.range()).is_some_and(|range| Some(range.end) != unit.size)
    }

    /// How many lines start in `unit`; 0 unless they [must be counted](Self::must_count).
    pub fn count_lines(&self, unit: &Unit) -> Result<u64> {
        let Some(range) = unit.range().filter(|_| self.must_count(unit)) else {
            return Ok(0);
        };
        let (source, lines) = (self.source_of(unit)?, LineNumber::new(0));
        let mut text = self.lines_in(&source, &range, &lines, &ByteCounter::default())?;
        let counted = io::copy(&mut text, &mut io::sink());
        counted.map_err(|error| Error::reading(error).in_file(&unit.source))?;
        Ok(lines.get())
    }

    fn source_of(&self, unit: &Unit) -> Result<Source> {
        let found = self.expand(&unit.address)?.pop();
        let is_same =
            |source: &Source| (source.size, &source.version) == (unit.size, &unit.version);
        found
            .filter(is_same)
            .ok_or_else(|| Source::changed().in_file(&unit.source))
    }

    /// The file of `unit`, and the task that reads `unit` alone.
    pub(super) fn open_unit(&self, unit: &Unit) -> Result<(Source, Task)> {
        self.check_units_stand_alone()?;
        let mut source = self.source_of(unit)?;
        source.page.clone_from(&unit.page);
        source.name = match (&unit.range, unit.first_line) {
            // So that the line of a reject or of an error is true.
            (Some(range), None) => format!("{} (from byte {})", unit.source, range.start),
            _ => unit.source.clone(),
        };
        let line = LineNumber::new(unit.first_line.unwrap_or(1));
        let task = self.unit_task((0, source.clone()), unit.range(), line.clone(), line);
        Ok((source, task))
    }

    fn check_units_stand_alone(&self) -> Result<()> {
        self.config.dataset.check_unused()?;
        if self.config.dedup.is_on() {
            return Err(
                Error::options("--dedup and --seen need the whole input in one run")
                    .hint("leave them out, and drop duplicates of `normalized` afterwards"),
            );
        } else if self.config.filters.has_quota() {
            return Err(Error::options(
                "--max-per-host and --limit need the whole input in one run",
            )
            .hint("leave them out, and take the first rows afterwards"));
        }
        Ok(())
    }

    /// Reads a unit that starts at the line in `first`, and counts on from there in `next`.
    pub(crate) fn unit_task(
        &self,
        (input, source): (usize, Source),
        range: Option<Range<u64>>,
        first: LineNumber,
        next: LineNumber,
    ) -> Task {
        let engine = self.clone();
        Task {
            name: source.name.clone(),
            input,
            follows_previous: range.as_ref().is_some_and(|range| range.start > 0),
            is_local_file: source.is_local_file(),
            open: Box::new(move || {
                let (storage, counter) = (&engine.storage, &engine.control.bytes_read);
                let Some(range) = range else {
                    let options = super::site::options_for(&source, &engine.input);
                    return input::open(storage.open_input(&source, counter)?, &options);
                };
                // The start of the file tells the format of every range.
                let mut input = storage.open_input(&source, &ByteCounter::default())?;
                let format = input::detect(&mut input, &engine.input)?;
                if !format.splittable || input.ranges.take().is_none() {
                    return Err(Error::options(
                        "with these options, the file cannot be read in ranges",
                    )
                    .hint("read a unit with the options that it was listed with"));
                }
                input.first_line = first.get();
                next.set(input.first_line);
                input.stream = Box::new(engine.lines_in(&source, &range, &next, counter)?);
                input::open_lines(format, input, &engine.input)
            }),
        }
    }

    fn lines_in(
        &self,
        source: &Source,
        range: &Range<u64>,
        next: &LineNumber,
        counter: &ByteCounter,
    ) -> Result<impl io::Read + Send + use<>> {
        let stream = self
            .storage
            .open_watched(source, lines::offset_for(range), counter)?;
        Ok(LinesIn::new(stream, range, next.clone()))
    }
}

/// `source` is one of those that the input `name` stands for.
fn address_of(name: &str, source: &Source) -> Result<String> {
    if is_remote(name) {
        let is_named = public_name(name) == source.name;
        return Ok(if is_named { name } else { &source.name }.into());
    }
    let path = source
        .size
        .and_then(|_| std::path::absolute(&source.name).ok());
    path.map(|path| path.display().to_string()).ok_or_else(|| {
        Error::input("a stream cannot be cut into units")
            .in_input(&source.name)
            .hint("save it to a file first")
    })
}
