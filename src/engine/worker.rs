//! Taking one chunk from bytes to rows, rejects and counts.

use std::{
    fmt::Display,
    mem,
    sync::{Arc, PoisonError},
};

use arrow::array::RecordBatch;

use super::{
    chunk_output::{ChunkOutput, EarlyOutput, InputRef},
    mapper::{ChunkRows, Form},
    rows::RowMaker,
    setup::Engine,
};
use crate::{
    account::Tally,
    error::{Error, Result},
    input::{RecordSink, Row},
    role::Role,
    url::redact,
};

/// A chunk that makes more than this, as a page of a million links does, is handed on in parts.
const OUTPUT_SIZE: usize = 8 << 20;
/// How much new text may go into a batch before its size is checked again.
const CHECK_EVERY: usize = 128 << 10;

impl Engine {
    /// The columns of one row, made on the caller's thread as a worker would make them.
    pub fn make_row(&self, row: &Row<'_>) -> Result<RecordBatch> {
        let source = InputRef {
            position: 0,
            task: 0,
            name: "-".into(),
            format: "",
            has_ended: true,
            rows_within_limit: None,
            advice: None,
        };
        let (mut worker, mut emitted) = (Worker::new(self, Form::Batch), None);
        let mut emit = |output: ChunkOutput<ChunkRows>| {
            emitted = output.rows;
            Ok(())
        };
        let decode = |sink: &mut dyn RecordSink| {
            sink.row(row);
            Ok(())
        };
        match worker.process(decode, &source, &mut emit)?.rows.or(emitted) {
            Some(ChunkRows::Batch(batch)) => Ok(batch),
            _ => Err(Error::internal("the row was filtered out")),
        }
    }
}

pub(super) struct Worker {
    engine: Engine,
    form: Form,
    rows: RowMaker,
    redacts: bool,
    kept: usize,
}

impl Worker {
    pub fn new(engine: &Engine, form: Form) -> Self {
        let redacts = engine.config.rows.redact_credentials;
        Self {
            engine: engine.clone(),
            rows: RowMaker::new(engine, &form),
            form,
            redacts,
            kept: engine.input.keep.len(),
        }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Gives the last output of the chunk that `decode` reads. Any before it go to `emit`.
    pub fn process(
        &mut self,
        decode: impl FnOnce(&mut dyn RecordSink) -> Result<()>,
        source: &InputRef,
        emit: EarlyOutput<'_, ChunkRows>,
    ) -> Result<ChunkOutput<ChunkRows>> {
        self.take_up_new_rules();
        self.rows.begin_chunk();
        let tally = Tally {
            advice_for_no_rows: source.advice.clone(),
            ..self.empty_tally()
        };
        let mut sink = Sink {
            worker: self,
            source,
            emit,
            tally,
            rejects: Vec::new(),
            unchecked: 0,
            failure: None,
        };
        let decoded = decode(&mut sink);
        // Taken even after a failure, so that no row is left for the next chunk.
        let last = sink.take_output();
        sink.failure.map_or(decoded, Err).and(last)
    }

    fn take_up_new_rules(&mut self) {
        let Engine {
            policy: Some(policy),
            newest_policy: Some(newest),
            ..
        } = &mut self.engine
        else {
            return;
        };
        let newest = Arc::clone(&newest.read().unwrap_or_else(PoisonError::into_inner));
        if !Arc::ptr_eq(policy, &newest) {
            *policy = newest;
            self.rows = RowMaker::new(&self.engine, &self.form);
        }
    }

    fn empty_tally(&self) -> Tally {
        Tally {
            kept: vec![(0, 0); self.kept],
            ..Tally::default()
        }
    }
}

struct Sink<'a, 'e> {
    worker: &'a mut Worker,
    source: &'a InputRef,
    emit: EarlyOutput<'e, ChunkRows>,
    tally: Tally,
    rejects: Vec<u8>,
    /// About how many bytes were added since the size was checked.
    unchecked: usize,
    /// Once set, the rest of the chunk is ignored.
    failure: Option<Error>,
}

impl Sink<'_, '_> {
    fn take_output(&mut self) -> Result<ChunkOutput<ChunkRows>> {
        let rows = self.worker.rows.finish(&mut self.tally)?;
        Ok(ChunkOutput {
            source: self.source.clone(),
            tally: mem::replace(&mut self.tally, self.worker.empty_tally()),
            size: self.rejects.len() + 1024,
            rejects: mem::take(&mut self.rejects),
            rows,
        })
    }

    #[inline]
    fn grew_by(&mut self, bytes: usize) {
        self.unchecked += bytes;
        if self.unchecked >= CHECK_EVERY {
            self.hand_on_if_full();
        }
    }

    #[cold]
    fn hand_on_if_full(&mut self) {
        self.unchecked = 0;
        if self.worker.rows.size() + self.rejects.len() >= OUTPUT_SIZE {
            self.failure = self.take_output().and_then(&mut self.emit).err();
        }
    }
}

impl RecordSink for Sink<'_, '_> {
    fn row(&mut self, row: &Row<'_>) {
        self.worker.rows.set_page(row);
        self.row_of_same_page(row);
    }

    #[inline(never)]
    fn row_of_same_page(&mut self, row: &Row<'_>) {
        if self.failure.is_none() {
            let added = self
                .worker
                .rows
                .make(row, &self.source.name, &mut self.tally);
            self.grew_by(added + 32);
        }
    }

    fn used(&mut self) {
        self.tally.records_used += 1;
    }

    fn skipped(&mut self) {
        self.tally.records_skipped += 1;
    }

    fn reject(&mut self, line: u64, reason: &dyn Display, text: &[u8]) {
        if self.failure.is_some() {
            return;
        }
        let (mut reason, mut shown) = (
            reason.to_string(),
            String::from_utf8_lossy(text).into_owned(),
        );
        if self.worker.redacts {
            (reason, shown) = (redact(&reason).into_owned(), redact(&shown).into_owned());
        }
        let mut record = serde_json::json!({
            "source": &*self.source.name, "line": line, "reason": reason, "text": shown,
        });
        // Nothing is lost: text that is not UTF-8 also goes in as it was.
        if !self.worker.redacts && shown.as_bytes() != text {
            record["text_base64"] =
                base64::Engine::encode(&base64::prelude::BASE64_STANDARD, text).into();
        }
        let record = record.to_string();
        self.rejects.extend_from_slice(record.as_bytes());
        self.rejects.push(b'\n');
        self.tally.records_rejected += 1;
        self.tally.first_reject.get_or_insert((line, reason));
        self.grew_by(record.len());
    }

    fn unreadable(&mut self, role: Role) {
        self.tally.unreadable[role as usize] += 1;
    }

    fn record_field_use(&mut self, role: Role, field: &str) {
        if !self.tally.fields.contains_key(role.name()) {
            self.tally.fields.insert(role.name().into(), field.into());
        }
    }

    fn warn(&mut self, message: &str) {
        if self.tally.notices.len() < 10 {
            self.tally
                .notices
                .insert(format!("{}: {message}", self.source.name));
        }
    }
}
