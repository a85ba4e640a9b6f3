//! The fast path for the lines that most logs are made of: they are cut at their [marks](super::marks).

use std::ops::Range;

use super::{common::is_usual_middle, marks::Marks};
use crate::{
    error::Result,
    input::{
        LineCursor, RecordSink, Row, Value,
        request::{RequestDecoder, UrlBuffer, timestamps},
        time::digits,
    },
    role::Role,
    search::{Portable, Search},
};

/// Those of the common format, the referrer and the user agent.
pub(super) const FIELDS: usize = 10;

type Fields<'a> = [&'a str; FIELDS];

/// Where each role stands among the fields, unless an option moves it.
const USUAL_ROLES: [(Role, usize); 7] = [
    (Role::Client, 1),
    (Role::Time, 4),
    (Role::Url, 5),
    (Role::Status, 6),
    (Role::Bytes, 7),
    (Role::Referrer, 8),
    (Role::UserAgent, 9),
];

/// Reads the usual lines of one chunk.
pub(super) struct UsualLines<'a> {
    requests: &'a RequestDecoder,
    url: UrlBuffer,
    /// `--origin` and then the last target, and the origin's length, if the roles are the usual ones.
    plain_url: Option<(String, usize)>,
    /// The last time that was parsed, with its seconds left out; and the start of its minute.
    minute: Option<([u64; 4], i64)>,
    marks: Marks,
}

impl<'a> UsualLines<'a> {
    /// `requests` must use no field past [`FIELDS`].
    pub fn new(requests: &'a RequestDecoder) -> Self {
        let origin = (requests.origin()).filter(|_| requests.binding.is_exactly(&USUAL_ROLES));
        Self {
            requests,
            url: UrlBuffer::default(),
            plain_url: origin.map(|origin| (origin.into(), origin.len())),
            minute: None,
            marks: Marks::default(),
        }
    }

    /// Takes lines until one is not usual.
    pub fn take(&mut self, lines: &mut LineCursor<'_>, sink: &mut dyn RecordSink) -> Result<()> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::search::Avx2::detect() {
            return avx2.enabled_for(
                #[inline(always)]
                || self.take_by(avx2, lines, sink),
            );
        }
        self.take_by(Portable, lines, sink)
    }

    #[inline(always)]
    fn take_by(
        &mut self,
        search: impl Search,
        lines: &mut LineCursor<'_>,
        sink: &mut dyn RecordSink,
    ) -> Result<()> {
        let (mut line, mut follows_plain) = (Line::default(), false);
        let Some(text) = lines.text() else {
            return Ok(());
        };
        while let Some(number) = lines.take_if(
            #[inline(always)]
            |rest| {
                let start = text.len() - rest.len();
                let marks = self.marks.from(search, text.as_bytes(), start);
                line = split(search, text.as_bytes(), start, marks)?;
                Some(line.end - start)
            },
        ) {
            self.marks.pass(line.marks);
            follows_plain = (self.emit_plain(number, text, &line, follows_plain, sink)).is_some();
            if !follows_plain {
                self.emit_any(number, line.fields(text), sink)?;
            }
        }
        Ok(())
    }

    /// As [`emit_any`](Self::emit_any), but with no look-up of roles. It takes only a `GET` or a
    /// `POST` of a path, and gives `sink` nothing otherwise.
    #[inline(always)]
    fn emit_plain(
        &mut self,
        number: u64,
        text: &str,
        line: &Line,
        follows_plain: bool,
        sink: &mut dyn RecordSink,
    ) -> Option<()> {
        let request = &text.as_bytes()[line.request()];
        #[rustfmt::skip]
        let [.., b'!'..=0xff, b' ', b'H', b'T', b'T', b'P', b'/', b'!'..=b'~', b'.', b'!'..=b'~'] = request else {
            return None;
        };
        let method = match request {
            [b'G', b'E', b'T', b' ', b'/', ..] => "GET",
            [b'P', b'O', b'S', b'T', b' ', b'/', ..] => "POST",
            _ => return None,
        };
        let target = line.request().start + method.len() + 1..line.quote - " HTTP/1.1".len();
        let time = Some(self.time(cut(text, line.time()))?);
        let (url, origin) = self.plain_url.as_mut()?;
        url.truncate(*origin);
        url.push_str(cut(text, target));
        let row = Row {
            line: number,
            time,
            href: Some(url),
            method: Some(method),
            status: Some(line.status.cast_signed()),
            bytes: line.bytes.map(i64::from),
            client: present(cut(text, line.client.clone())),
            referrer: present(cut(text, line.referrer.clone())),
            user_agent: present(cut(text, line.agent.clone())),
            ..Row::default()
        };
        match follows_plain {
            true => sink.row_of_same_page(&row),
            false => sink.row(&row),
        }
        sink.used();
        Some(())
    }

    #[inline(never)]
    fn emit_any(&mut self, line: u64, fields: Fields<'_>, sink: &mut dyn RecordSink) -> Result<()> {
        let time_at = self.requests.binding.position(Role::Time);
        let time = time_at.and_then(|at| self.time(fields.get(at)?));
        let get = |at: usize| {
            let text = fields.get(at).and_then(|text| present(text));
            text.map_or(Value::Null, Value::Text)
        };
        self.requests.emit(line, time, get, &mut self.url, sink)
    }

    /// As [`timestamps::common_log`]. Neighbouring lines mostly differ only in their seconds.
    #[inline(always)]
    fn time(&mut self, text: &str) -> Option<i64> {
        const SECOND: i64 = 1_000_000;
        if let Ok(bytes) = <&[u8; 26]>::try_from(text.as_bytes())
            && let Some(seconds @ ..60) = digits(&bytes[18..20])
        {
            let word = |at: usize| {
                bytes[at..]
                    .first_chunk()
                    .map_or(0, |it| u64::from_le_bytes(*it))
            };
            let minute = [word(0), word(8), word(10), word(18) >> 16];
            let seconds = i64::from(seconds) * SECOND;
            // Compared in registers, since `==` would wait for them to be stored.
            if let Some((last, start)) = &self.minute
                && (0..4).fold(0, |bits, at| bits | (last[at] ^ minute[at])) == 0
            {
                return Some(start + seconds);
            }
            let time = timestamps::common_log(text)?;
            // Near the first or the last year, the rest of the minute may be out of range.
            self.minute = (time.abs() < 1 << 55).then_some((minute, time - seconds));
            return Some(time);
        }
        timestamps::common_log(text)
    }
}

#[inline(always)]
fn present(field: &str) -> Option<&str> {
    (!matches!(field, "" | "-")).then_some(field)
}

/// Fields start and end beside ASCII, so `range` is never inside a character.
#[inline(always)]
fn cut(text: &str, range: Range<usize>) -> &str {
    let start = text.split_at_checked(range.end).unwrap_or_default().0;
    start.split_at_checked(range.start).unwrap_or_default().1
}

/// Where the fields of a usual line are in its chunk.
#[derive(Debug, Default, PartialEq)]
struct Line {
    client: Range<usize>,
    /// The one that ends the request.
    quote: usize,
    status: u32,
    bytes: Option<u32>,
    size_end: usize,
    referrer: Range<usize>,
    agent: Range<usize>,
    end: usize,
    /// How many it has, with the one at its end.
    marks: usize,
}

impl Line {
    #[inline(always)]
    fn time(&self) -> Range<usize> {
        self.client.end + 6..self.client.end + 32
    }

    #[inline(always)]
    fn request(&self) -> Range<usize> {
        self.client.end + 35..self.quote
    }

    #[inline(never)]
    fn fields<'a>(&self, text: &'a str) -> Fields<'a> {
        let dash = self.client.end + 1..self.client.end + 2;
        let ranges = [
            0..0,
            self.client.clone(),
            dash.clone(),
            dash,
            self.time(),
            self.request(),
            self.quote + 2..self.quote + 5,
            self.quote + 6..self.size_end,
            self.referrer.clone(),
            self.agent.clone(),
        ];
        ranges.map(|range| cut(text, range))
    }
}

/// Splits `client - - [time] "request" 200 size` at `start`, alone or with `"referrer" "agent"` and
/// perhaps more. It must have no escape or control character, and no `[` that could start a second
/// record. `marks` are those from `start` on.
#[inline(always)]
fn split(search: impl Search, text: &[u8], start: usize, marks: &[u32]) -> Option<Line> {
    let [bracket, open, quote, _, first, _, second, _] = marks.first_chunk()?.map(|it| it as usize);
    let window = text[start..].first_chunk()?;
    let client = search.mask(window, b' ').trailing_zeros() as usize;
    let is_usual = window[0].is_ascii_graphic()
        && window[0] != b'#'
        && (bracket, open) == (start + client + 5, start + client + 34)
        && is_usual_middle(&text[start..], client);
    let after: &[u8; 16] = text[quote..].first_chunk().filter(|_| is_usual)?;
    let [b'"', b' ', a, b, c, b' ', size @ .., _, _] = *after else {
        return None;
    };
    let (bytes, length) = match leading_number(size) {
        (_, 0) => (size[0] == b'-').then_some((None, 1))?,
        (bytes, length) => (Some(bytes), length),
    };
    let size_end = quote + 6 + length;
    let mut line = Line {
        client: start..start + client,
        quote,
        status: digits(&[a, b, c])?,
        bytes,
        size_end,
        end: size_end,
        marks: 4,
        ..Line::default()
    };
    if after[6 + length..].starts_with(b" \"") {
        if !text[first..].starts_with(b"\" \"") || text[second] != b'"' {
            return None;
        }
        (line.referrer, line.agent) = (size_end + 2..first, first + 3..second);
        (line.end, line.marks) = (second + 1, 8);
        if *text.get(line.end)? == b' ' {
            let further = marks[7..]
                .iter()
                .position(|&it| text[it as usize] != b'"')?;
            (line.end, line.marks) = (marks[7 + further] as usize, 8 + further);
        }
    }
    matches!(text[line.end..], [b'\n', ..] | [b'\r', b'\n', ..]).then_some(line)
}

/// The number that `bytes` start with, and its length. It has no branch, since sizes have any length.
#[inline(always)]
fn leading_number(bytes: [u8; 8]) -> (u32, usize) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(bytes) ^ (ONES * 0x30);
    let over_nine = (((values & (ONES * 0x7f)) + ONES * 0x76) | values) & (ONES * 0x80);
    let length = over_nine.trailing_zeros() / 8;
    // With zeros in front, the digits are joined in twos, in fours, and all together.
    let digits = values.unbounded_shl(64 - 8 * length);
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    (
        fours as u32 * 10_000 + (fours >> 32) as u32,
        length as usize,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::input::{recording::Recording, transcript::options};

    fn split_by(search: impl Search, text: &str) -> Option<Line> {
        let (text, mut marks) = (text.as_bytes(), Marks::default());
        split(search, text, 0, marks.from(search, text, 0))
    }

    #[test]
    fn a_usual_line_gives_what_any_line_does() {
        let start = r#"::1 - - [03/Feb/2025:10:00:59 +0000] "GET /a HTTP/1.1" 200 51"#;
        let edits = [
            "", " ", "\"", "\\", ",", "-", "[", "é", "7", "#", "\r", "\n", "\t",
        ];
        let (mut log, mut taken) = (String::new(), 0);
        let ends = ["", r#" "r" "u""#, r#" "-" "" "x" 1"#].map(|end| [start, end].concat());
        let others = [
            start.replace("GET /a", "POST /"),
            start.replace("51", "-"),
            start.replace("51", "90817263"),
            start.replace("51", "123456789"),
        ];
        for usual in ends.into_iter().chain(others) {
            for (at, edit) in (0..=usual.len()).flat_map(|at| edits.map(|edit| (at, edit))) {
                for after in [&usual[at..], usual.get(at + 1..).unwrap_or("")] {
                    let line = [&usual[..at], edit, after, "\n"].concat();
                    let padded = line.clone() + &"\n".repeat(200);
                    let portable = split_by(Portable, &padded);
                    #[cfg(target_arch = "x86_64")]
                    if let Some(avx2) = crate::search::Avx2::detect() {
                        assert_eq!(split_by(avx2, &padded), portable);
                    }
                    taken += usize::from(portable.is_some());
                    log.push_str(&line);
                }
            }
        }
        assert!(taken > 1000, "{taken}");
        // The lines of a chunk that is not all UTF-8 are read one by one.
        let read = |last: &[u8]| {
            let mut options = options("--format access-log --origin https://a.example");
            options.chunk_size = 1 << 20;
            let bytes = [
                format!("{start}\n").repeat(60).as_bytes(),
                log.as_bytes(),
                last,
            ]
            .concat();
            let recording = Recording::in_pieces(&bytes, options).unwrap();
            (recording.rows, recording.rejects, recording.unreadable)
        };
        assert!(read(b"#\n") == read(b"#\xff\n"));
    }
}
