//! Cutting line-delimited input into chunks of whole lines.

use std::{io::Read, mem, sync::Arc};

use bytes::Bytes;
use memchr::{memchr, memchr_iter, memrchr};

use super::{
    Arrival, Chunk, Chunks, Input, Pace, RecordSink,
    messages::{is_prose, is_server_message},
    pace::drop_half_line,
    read_more,
    wrappers::{UNFINISHED, Wrappers},
};
use crate::{config::InputOptions, error::Result, size::show_size, text::BYTE_ORDER_MARK};

/// How much of a line that is too long is kept, to show in the rejects.
pub(super) const KEPT_OF_LONG_LINE: usize = 4096;

pub(super) const NOT_UTF8: &str = "not UTF-8; name the encoding with --encoding";

const NO_END: &str = "this line was split into pieces, and its last piece is missing";

/// Why a record larger than `max_record` is rejected.
pub(super) fn too_long(max_record: u64) -> String {
    format!("record is over {} (--max-record)", show_size(max_record))
}

/// Whole lines.
pub(crate) struct LineChunk {
    pub bytes: Bytes,
    pub first_line: u64,
    max_record: u64,
    /// `bytes` is only the start of one line, whose rest was dropped.
    cut_short: bool,
    wrappers: Option<Arc<Wrappers>>,
    /// How many of the wrappers' records held no line.
    skipped: u64,
}

impl LineChunk {
    /// The same lines, at the same numbers, with their wrappers off.
    pub fn unwrapped(mut self) -> Self {
        if let Some(wrappers) = self.wrappers.as_ref().filter(|_| !self.cut_short) {
            let bare = wrappers.take_off(&self.bytes);
            (self.bytes, self.skipped) = (bare.bytes.into(), bare.skipped);
        }
        self
    }

    pub fn count_skipped(&self, sink: &mut dyn RecordSink) {
        (0..self.skipped).for_each(|_| sink.skipped());
    }

    /// Whether a `line` that is no record is a program's message, and so no damage.
    #[cold]
    pub fn is_message(&self, line: &str) -> bool {
        is_server_message(line)
            || (self.wrappers.as_ref().is_some_and(|it| it.is_shared) && is_prose(line))
    }

    pub fn lines(&self) -> LineCursor<'_> {
        LineCursor {
            chunk: self,
            text: simdutf8::basic::from_utf8(&self.bytes).ok(),
            start: 0,
            number: self.first_line,
        }
    }

    /// Calls `each` with what [`LineCursor::next_line`] gives.
    #[inline]
    pub fn for_each_line<'a>(
        &'a self,
        sink: &mut dyn RecordSink,
        mut each: impl FnMut(u64, Result<&'a str, &'a [u8]>, &mut dyn RecordSink) -> Result<()>,
    ) -> Result<()> {
        let mut lines = self.lines();
        while let Some((number, line)) = lines.next_line(sink) {
            each(number, line, sink)?;
        }
        Ok(())
    }

    /// Calls `each` with what [`LineCursor::next_text`] gives.
    #[inline]
    pub fn for_each_text<'a>(
        &'a self,
        sink: &mut dyn RecordSink,
        mut each: impl FnMut(u64, &'a str, &mut dyn RecordSink) -> Result<()>,
    ) -> Result<()> {
        let mut lines = self.lines();
        while let Some((number, line)) = lines.next_text(sink) {
            each(number, line, sink)?;
        }
        Ok(())
    }
}

/// The lines of a chunk that are yet to be read.
pub(crate) struct LineCursor<'a> {
    chunk: &'a LineChunk,
    /// The chunk's bytes, if all are UTF-8.
    text: Option<&'a str>,
    /// Where the next line starts, and its number.
    start: usize,
    number: u64,
}

impl<'a> LineCursor<'a> {
    /// All of the chunk, if it is UTF-8.
    pub fn text(&self) -> Option<&'a str> {
        self.text
    }

    /// The number and text of the next line that is not blank, without its ending; or its bytes
    /// if they are not UTF-8. Rejects those that are too long.
    #[inline(always)]
    pub fn next_line(
        &mut self,
        sink: &mut dyn RecordSink,
    ) -> Option<(u64, Result<&'a str, &'a [u8]>)> {
        let LineChunk {
            ref bytes,
            max_record,
            cut_short,
            ..
        } = *self.chunk;
        loop {
            let (number, mut start) = (self.number, self.start);
            let newline = memchr(b'\n', bytes.get(start..)?).map_or(bytes.len(), |at| start + at);
            (self.number, self.start) = (number + 1, newline + 1);
            let mut end = newline;
            while end > start && bytes[end - 1] == b'\r' {
                end -= 1;
            }
            // Files that were joined with `cat` have a byte order mark at each seam.
            if bytes[start..end].starts_with(BYTE_ORDER_MARK) {
                start += BYTE_ORDER_MARK.len();
            }
            let line = &bytes[start..end];
            // Only one carriage return is free: the framer cannot wait to see where a run ends.
            let length = newline - start - usize::from(end < newline);
            if cut_short || length as u64 > max_record {
                sink.reject(number, &too_long(max_record), line);
            } else if self.chunk.wrappers.is_some()
                && let Some(start) = line.strip_prefix(UNFINISHED)
            {
                sink.reject(number, &NO_END, start);
            } else if !line.iter().all(u8::is_ascii_whitespace) {
                let text = match self.text {
                    Some(text) => text.get(start..end),
                    None => simdutf8::basic::from_utf8(line).ok(),
                };
                return Some((number, text.ok_or(line)));
            }
        }
    }

    /// As [`next_line`](Self::next_line), but also rejects lines that are not UTF-8.
    #[inline(always)]
    pub fn next_text(&mut self, sink: &mut dyn RecordSink) -> Option<(u64, &'a str)> {
        loop {
            match self.next_line(sink)? {
                (number, Ok(text)) => return Some((number, text)),
                (number, Err(bytes)) => sink.reject(number, &NOT_UTF8, bytes),
            }
        }
    }

    /// Takes the next line, and gives its number, if `read` finds that its record ends where the
    /// line does. `read` is shown all that is left, and must not pass a line feed.
    #[inline(always)]
    pub fn take_if(&mut self, read: impl FnOnce(&'a str) -> Option<usize>) -> Option<u64> {
        let rest = self.text?.get(self.start..)?;
        let length = read(rest).filter(|&length| length as u64 <= self.chunk.max_record)?;
        self.start += match rest.as_bytes().get(length..)? {
            [b'\n', ..] => length + 1,
            [b'\r', b'\n', ..] => length + 2,
            _ => return None,
        };
        self.number += 1;
        Some(self.number - 1)
    }
}

/// Reads chunks that end where a line ends.
pub(crate) struct LineFramer {
    /// `None` once it has ended.
    stream: Option<Box<dyn Read + Send>>,
    pace: Option<Pace>,
    wrappers: Option<Arc<Wrappers>>,
    /// Read but not yet handed out. It starts at the start of line `next_line`.
    pending: Vec<u8>,
    next_line: u64,
    chunk_size: usize,
    max_record: u64,
}

impl LineFramer {
    pub fn new(input: Input, options: &InputOptions) -> Self {
        Self {
            stream: Some(input.stream),
            pace: input.pace,
            wrappers: input.wrappers,
            pending: Vec::new(),
            next_line: input.first_line,
            chunk_size: options.chunk_size.clamp(1, 1 << 26) as usize,
            max_record: options.max_record,
        }
    }

    pub fn next_lines(&mut self) -> Result<Option<LineChunk>> {
        let mut searched = 0;
        let end = loop {
            let arrival = self.read_more()?;
            if self.stream.is_none() {
                break self.pending.len();
            }
            let is_full = self.pending.len() as u64 > self.longest();
            let start = if is_full { 0 } else { searched };
            if let Some(newline) = memrchr(b'\n', &self.pending[start..]) {
                let end = start + newline + 1;
                // The pieces of a split line stay together, unless they are too long.
                match self
                    .wrappers
                    .as_ref()
                    .map_or(end, |it| it.whole_length(&self.pending[..end]))
                {
                    0 if is_full => break end,
                    0 => {}
                    whole => break whole,
                }
            }
            searched = self.pending.len();
            if is_full {
                return self.drop_long_line().map(Some);
            } else if arrival == Arrival::Paused {
                return Ok(Some(self.hand_out(Vec::new(), 0, false)));
            }
        };
        if end == 0 {
            return Ok(None);
        }
        let rest = self.pending.split_off(end);
        let bytes = mem::replace(&mut self.pending, rest);
        let lines = memchr_iter(b'\n', &bytes).count();
        Ok(Some(self.hand_out(bytes, lines as u64, false)))
    }

    /// The limit, with room for a byte order mark and a carriage return, which do not count.
    fn longest(&self) -> u64 {
        self.max_record.saturating_add(4)
    }

    fn hand_out(&mut self, bytes: Vec<u8>, lines: u64, cut_short: bool) -> LineChunk {
        let first_line = self.next_line;
        self.next_line += lines;
        LineChunk {
            bytes: bytes.into(),
            first_line,
            max_record: self.max_record,
            cut_short,
            wrappers: self.wrappers.clone(),
            skipped: 0,
        }
    }

    fn read_more(&mut self) -> Result<Arrival> {
        // Workers see a line only without its wrappers, so one that is too long with them must
        // show here, wherever the reads end.
        let room = match self.wrappers {
            Some(_) => (self.longest() - self.pending.len() as u64).saturating_add(1),
            None => u64::MAX,
        };
        let Some(stream) = &mut self.stream else {
            return Ok(Arrival::Ended);
        };
        let arrival = read_more(
            stream,
            self.pace.as_ref(),
            room.min(self.chunk_size as u64) as usize,
            &mut self.pending,
        )?;
        if arrival == Arrival::Stopped {
            drop_half_line(&mut self.pending);
        }
        if matches!(arrival, Arrival::Ended | Arrival::Stopped) {
            self.stream = None;
        }
        Ok(arrival)
    }

    fn drop_long_line(&mut self) -> Result<LineChunk> {
        let start = self.pending[..self.pending.len().min(KEPT_OF_LONG_LINE)].to_vec();
        self.pending = Vec::new();
        while self.stream.is_some() {
            self.read_more()?;
            if let Some(newline) = memchr(b'\n', &self.pending) {
                self.pending.drain(..=newline);
                break;
            }
            self.pending.clear();
        }
        Ok(self.hand_out(start, 1, true))
    }
}

/// The chunks of a format whose lines do not depend on each other.
pub(crate) fn read_lines<D>(input: Input, options: &InputOptions, decode: D) -> Box<dyn Chunks>
where
    D: Fn(&LineChunk, &mut dyn RecordSink) -> Result<()> + Send + Sync + 'static,
{
    Box::new(Lines {
        framer: LineFramer::new(input, options),
        decode: Arc::new(decode),
    })
}

type DecodeLines = dyn Fn(&LineChunk, &mut dyn RecordSink) -> Result<()> + Send + Sync;

struct Lines {
    framer: LineFramer,
    decode: Arc<DecodeLines>,
}

impl Chunks for Lines {
    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let decode = Arc::clone(&self.decode);
        Ok(self.framer.next_lines()?.map(|lines| {
            Chunk::new(move |sink| {
                let lines = lines.unwrapped();
                lines.count_skipped(sink);
                decode(&lines, sink)
            })
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::input::transcript::{assert_read, read};

    #[test]
    fn only_one_carriage_return_is_left_out_of_the_limit() {
        let text = format!("/aaaaaaaaa\r\n/b{}\n/c\r\r\n", "\r".repeat(20));
        let expected = ["1 /aaaaaaaaa", "2 rejected", "3 /c"];
        assert_read(text, "--format urls --max-record 10", "urls", &expected);
    }

    #[test]
    fn wrappers_count_toward_the_limit_and_pieces_keep_their_numbers() {
        let long = "x".repeat(60);
        let lines = [
            "F https://example.com/a".into(),
            format!("F https://example.com/{long}"),
            "P https://example.com/b".into(),
            format!("F https://example.com/{long}{long}"),
            "F https://example.com/c".into(),
        ];
        let text = lines.map(|line: String| format!("2025-02-03T09:00:00Z stdout {line}\n"));
        let expected = [
            "1 https://example.com/a",
            "2 rejected",
            "3 rejected",
            "4 rejected",
            "5 https://example.com/c",
        ];
        let rest = text[0].repeat(20);
        let found = read(text.concat() + &rest, "--max-record 90").unwrap();
        assert_eq!(found.lines[..5], expected);
    }
}
