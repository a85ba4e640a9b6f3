//! Reading a file on from a position, and hashing what is read.
//!
//! The file's first lines are decoded again before its new ones, and their rows are dropped. So
//! the format, the header and the encoding are found just as for the whole file.

use std::{
    fmt::Display,
    io::{self, BufRead, BufReader, Cursor, Read},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use memchr::{memchr_iter, memmem};

use super::record_ends::RecordEnds;
use crate::{
    config::InputOptions,
    engine::{Engine, Task},
    error::{Error, Result},
    input::{self, Chunk, Chunks, Input, Opened, RecordSink, Row, Wrappers},
    positions::{Digest, Probe, Recognized},
    role::Role,
    storage::ByteCounter,
};

const CONTINUED: &str = "this line went on after its start had been read as the file's last line";

/// New bytes of one file, which end with a whole record.
pub(super) struct Increment {
    pub file: Probe,
    pub from: Recognized,
    pub options: Arc<InputOptions>,
    /// If false, the file can only be decoded from its start.
    pub by_lines: bool,
    /// Whether a record can have line ends within quotes.
    pub has_quotes: bool,
    /// They may have split a record over several lines.
    pub wrappers: Option<Arc<Wrappers>>,
    /// `None` for the end of the file.
    pub end: Option<u64>,
    /// The bytes themselves, if they have been read already.
    pub bytes: Option<Vec<u8>>,
}

/// A stream, and the digest of the file up to where the stream stands.
#[derive(Clone)]
pub(super) struct Hashed(Arc<Mutex<(Box<dyn Read + Send>, Digest)>>);

impl Hashed {
    fn lock(&self) -> MutexGuard<'_, (Box<dyn Read + Send>, Digest)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Once the task has ended, this covers all that it has read.
    pub fn digest(&self) -> Digest {
        self.lock().1.clone()
    }

    /// Hashes what the task has not read. The task must not go on.
    pub fn skip_to_end(&mut self) -> Result<()> {
        io::copy(self, &mut io::sink())
            .map(drop)
            .map_err(Error::reading)
    }
}

impl Read for Hashed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (stream, digest) = &mut *self.lock();
        let length = stream.read(buffer)?;
        digest.update(&buffer[..length]);
        Ok(length)
    }
}

impl Increment {
    /// `position` is that of the file among the job's inputs.
    pub fn into_task(self, position: usize, engine: &Engine) -> (Task, Hashed) {
        let hashed = Hashed(Arc::new(Mutex::new((
            Box::new(io::empty()),
            Digest::default(),
        ))));
        let (engine, shared) = (engine.clone(), hashed.clone());
        let task = Task {
            name: self.file.source.name.clone(),
            input: position,
            follows_previous: false,
            is_local_file: self.file.source.is_local_file(),
            open: Box::new(move || match self.by_lines {
                true => self.open_lines(shared),
                false => self.open_whole(shared, &engine),
            }),
        };
        (task, hashed)
    }

    fn open_lines(self, hashed: Hashed) -> Result<Opened> {
        let Self {
            file,
            from: Recognized { digest, .. },
            options,
            has_quotes,
            wrappers,
            end,
            bytes,
            ..
        } = self;
        let new: Box<dyn Read + Send> = match bytes {
            Some(bytes) => Box::new(Cursor::new(bytes)),
            None => Box::new(
                file.open_at(digest.length)?
                    .take(end.map_or(u64::MAX, |end| end - digest.length)),
            ),
        };
        let (mut line, mut first_new) = (digest.open_line.clone(), digest.lines + 1);
        let mut old_length = digest.length;
        *hashed.lock() = (new, digest.clone());
        let (mut new, mut continued) = (BufReader::new(hashed.clone()), None);
        if let taken @ 1.. = line.len() {
            let mut rest = new.by_ref().take(options.max_record);
            old_length += rest.read_until(b'\n', &mut line).map_err(Error::reading)? as u64;
            line.truncate(line.trim_ascii_end().len());
            continued = (line.len() > taken).then_some((first_new, line));
            first_new += 1;
        }
        let replayed = replayed_lines(
            &file.head,
            old_length,
            &digest,
            has_quotes,
            wrappers.as_deref(),
        );
        let replayed_count = memchr_iter(b'\n', &replayed).count() as u64;
        let mut input = Input::new(&file.source.name, Cursor::new(replayed).chain(new));
        input.first_line = first_new.saturating_sub(replayed_count);
        let opened = input::open(input, &options)?;
        Ok(only_new(opened, hashed, first_new, continued))
    }

    fn open_whole(self, hashed: Hashed, engine: &Engine) -> Result<Opened> {
        let (file, storage) = (self.file, &engine.storage);
        let mut held_rows = 0;
        if let held @ 1.. = self.from.digest.length {
            let start = storage
                .open_input(&file.source, &ByteCounter::default())?
                .stream
                .take(held);
            held_rows =
                count_records(Input::new(&file.source.name, start), &self.options)?.up_to_last_row;
        }
        let mut input = storage.open_input(&file.source, &engine.control.bytes_read)?;
        let stream = std::mem::replace(&mut input.stream, Box::new(hashed.clone()));
        hashed.lock().0 = Box::new(stream.take(file.plain_size.unwrap_or(u64::MAX)));
        let mut opened = only_new(input::open(input, &self.options)?, hashed, 0, None);
        if held_rows > 0 {
            opened.chunks = Box::new(InOneChunk(Some(opened.chunks), held_rows));
        }
        Ok(opened)
    }
}

/// The whole records among the first `length` bytes of `head`, and then the directives in force.
pub(super) fn replayed_lines(
    head: &[u8],
    length: u64,
    digest: &Digest,
    has_quotes: bool,
    wrappers: Option<&Wrappers>,
) -> Vec<u8> {
    let mut ends = RecordEnds::new(has_quotes);
    ends.feed(&head[..length.min(head.len() as u64) as usize]);
    let lines = &head[..ends.end as usize];
    // The start of a split line would take the first new record for its end.
    let whole = wrappers.map_or(lines.len(), |it| it.whole_length(lines));
    let (mut replayed, is_all_before) = (lines[..whole].to_vec(), length <= head.len() as u64);
    let last_of = |directive: &[u8]| {
        let name = directive
            .split(|byte| *byte == b':')
            .next()
            .unwrap_or_default();
        memmem::rfind(&replayed, name).map(|at| &replayed[at..])
    };
    let is_in_force =
        |directive: &&Vec<u8>| last_of(directive).is_some_and(|it| it.starts_with(directive));
    let later: Vec<_> = digest
        .directives
        .iter()
        .filter(|it| !is_all_before && !is_in_force(it))
        .collect();
    later
        .into_iter()
        .for_each(|directive| replayed.extend(directive));
    replayed
}

fn only_new(
    opened: Opened,
    hashed: Hashed,
    first_new: u64,
    continued: Option<(u64, Vec<u8>)>,
) -> Opened {
    let chunks = NewChunks {
        inner: opened.chunks,
        hashed,
        first_new,
        continued,
        is_first: true,
    };
    Opened {
        format: opened.format,
        chunks: Box::new(chunks),
    }
}

struct NewChunks {
    inner: Box<dyn Chunks>,
    hashed: Hashed,
    /// The line of the first new record.
    first_new: u64,
    /// The number and the text of a line that was taken for a whole one too soon.
    continued: Option<(u64, Vec<u8>)>,
    is_first: bool,
}

impl Chunks for NewChunks {
    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if let Some((line, text)) = self.continued.take() {
            return Ok(Some(Chunk::new(move |sink| {
                sink.reject(line, &CONTINUED, &text);
                Ok(())
            })));
        }
        let Some(chunk) = self.inner.next_chunk()? else {
            // Parquet, for one, is not read through the stream.
            self.hashed.skip_to_end()?;
            return Ok(None);
        };
        let (first_new, is_new) = (self.first_new, !std::mem::take(&mut self.is_first));
        Ok(Some(match first_new {
            ..=1 => chunk,
            _ => Chunk::new(move |inner| {
                chunk.decode(&mut OnlyNew {
                    inner,
                    first_new,
                    to_drop: 0,
                    is_new,
                })
            }),
        }))
    }

    fn advice_for_no_rows(&self) -> Option<String> {
        self.inner.advice_for_no_rows()
    }
}

/// Drops so many rows and rejects. They are counted, since one line may hold many records, so the
/// file is decoded in order.
struct InOneChunk(Option<Box<dyn Chunks>>, u64);

impl Chunks for InOneChunk {
    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let to_drop = self.1;
        Ok(self.0.take().map(|mut chunks| {
            Chunk::new(move |inner| {
                let mut sink = OnlyNew {
                    inner,
                    first_new: 0,
                    to_drop,
                    is_new: false,
                };
                while let Some(chunk) = chunks.next_chunk()? {
                    chunk.decode(&mut sink)?;
                }
                Ok(())
            })
        }))
    }
}

/// Drops the records before the line `first_new`, and the first `to_drop` rows and rejects.
struct OnlyNew<'a> {
    inner: &'a mut dyn RecordSink,
    first_new: u64,
    to_drop: u64,
    /// Of the last record whose line is known.
    is_new: bool,
}

impl OnlyNew<'_> {
    fn move_to(&mut self, line: u64) {
        self.is_new = line >= self.first_new && self.to_drop == 0;
        self.to_drop = self.to_drop.saturating_sub(1);
    }

    fn if_new(&mut self) -> Option<&mut dyn RecordSink> {
        if self.is_new { Some(self.inner) } else { None }
    }
}

impl RecordSink for OnlyNew<'_> {
    fn row(&mut self, row: &Row<'_>) {
        self.move_to(row.line);
        self.if_new().into_iter().for_each(|sink| sink.row(row));
    }

    fn reject(&mut self, line: u64, reason: &dyn Display, text: &[u8]) {
        self.move_to(line);
        self.if_new()
            .into_iter()
            .for_each(|sink| sink.reject(line, reason, text));
    }

    fn used(&mut self) {
        self.if_new().into_iter().for_each(|sink| sink.used());
    }

    fn skipped(&mut self) {
        self.if_new().into_iter().for_each(|sink| sink.skipped());
    }

    fn unreadable(&mut self, role: Role) {
        self.if_new()
            .into_iter()
            .for_each(|sink| sink.unreadable(role));
    }

    fn record_field_use(&mut self, role: Role, field: &str) {
        self.inner.record_field_use(role, field);
    }

    fn warn(&mut self, message: &str) {
        self.inner.warn(message);
    }
}

#[derive(Default)]
pub(super) struct Counted {
    rows_and_rejects: u64,
    /// As `rows_and_rejects`, without the rejects at the end: they may be a record that was cut.
    up_to_last_row: u64,
    /// The line of the last reject; else 0.
    pub last_reject: u64,
}

pub(super) fn count_records(input: Input, options: &Arc<InputOptions>) -> Result<Counted> {
    let mut chunks = input::open(input, options)?.chunks;
    let mut counted = Counted::default();
    while let Some(chunk) = chunks.next_chunk()? {
        chunk.decode(&mut counted)?;
    }
    Ok(counted)
}

impl RecordSink for Counted {
    fn row(&mut self, _: &Row<'_>) {
        self.rows_and_rejects += 1;
        self.up_to_last_row = self.rows_and_rejects;
    }

    fn reject(&mut self, line: u64, _: &dyn Display, _: &[u8]) {
        self.rows_and_rejects += 1;
        self.last_reject = line;
    }

    fn used(&mut self) {}
    fn skipped(&mut self) {}
    fn unreadable(&mut self, _: Role) {}
    fn record_field_use(&mut self, _: Role, _: &str) {}
    fn warn(&mut self, _: &str) {}
}
